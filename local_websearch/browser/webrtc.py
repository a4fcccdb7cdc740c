"""Proving that WebRTC is shut off. A flag asks for that, but a managed policy overrides the flag."""

import select
import socket

from local_websearch.browser.tab import Tab
from local_websearch.deadline import Deadline, Task
from local_websearch.errors import MissingProgramError

# True once gathering has ended with no way to connect.
_GATHER = """(port) => new Promise((resolve) => {
  if (!globalThis.RTCPeerConnection) return resolve(true);
  const connection = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
  connection.onicecandidate = (event) => { resolve(!event.candidate); connection.close(); };
  connection.createDataChannel("");
  connection.setLocalDescription();
})"""
_POLL_SECONDS = 0.05


def _is_shut_off(blank: Tab, deadline: Deadline) -> bool:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        gathering = Task(lambda: blank.evaluate(_GATHER, deadline, port))
        while not gathering.is_done_within(_POLL_SECONDS):
            if select.select([listener], [], [], 0)[0]:
                return False
        return gathering.result(deadline, "checking the browser") is True


def check_shut_off(blank: Tab, deadline: Deadline) -> None:
    if not _is_shut_off(blank, deadline):
        raise MissingProgramError(
            "The browser was not used: its WebRTC can't be shut off, so a page could reach private addresses. "
            "A managed WebRtcIPHandling policy does this. The user can set browser_path to a browser without one."
        )
