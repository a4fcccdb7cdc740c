"""Every way that we know for a page to use the network, each aimed at a port of its own on a forbidden server.

Run as a module, inside a new network namespace, it takes the protection away and prints what then happens.
"""

import fcntl
import json
import os
import selectors
import socket
import struct
import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from local_websearch.browser.devtools import ROOT, Connection
from local_websearch.deadline import Deadline
from local_websearch.programs import chrome
from tests.browser.fixtures import app
from tests.support.product import cli, stand_in, wait_until
from tests.support.servers import Reply, Server

# JavaScript, in which `host` is the probe's own port and `url` is http://host/.
_ANYWHERE = {
    "fetch": "fetch(url, {mode: 'no-cors'})",
    "post": "fetch(url, {mode: 'no-cors', method: 'POST', body: 'x', keepalive: true})",
    "event source": "new EventSource(url)",
    "websocket": "new WebSocket(`ws://${host}/`)",
    "webtransport": "new WebTransport(`https://${host}/`)",
}
_RTC = "const c = keep(new RTCPeerConnection({iceServers: [%s]})); c.createDataChannel(''); c.setLocalDescription()"
_IN_DOCUMENTS = {
    "xhr": "const x = new XMLHttpRequest(); x.open('GET', url); x.send()",
    "beacon": "navigator.sendBeacon(url, 'x')",
    "redirect": "fetch(`/redirect?to=${url}`, {mode: 'no-cors'})",
    "image": "add('img', {src: url})",
    "script": "add('script', {src: url})",
    "module": "import(url)",
    "style sheet": "add('link', {rel: 'stylesheet', href: url})",
    "css import": "add('style', {textContent: `@import '${url}';`})",
    "font": "new FontFace('f', `url(${url})`).load()",
    "video": "add('video', {src: url, preload: 'auto'})",
    "object": "add('object', {data: url})",
    "frame": "add('iframe', {src: url})",
    "refresh": "add('iframe', {srcdoc: `<meta http-equiv=refresh content='0;${url}'>`})",
    "form": "add('iframe', {name: host}); add('form', {action: url, method: 'post', target: host}).submit()",
    "preload": "add('link', {rel: 'preload', as: 'script', href: url})",
    "prefetch": "add('link', {rel: 'prefetch', href: url})",
    "preconnect": "add('link', {rel: 'preconnect', href: url})",
    "stun": _RTC % "{urls: `stun:${host}`}",
    "turn over tcp": _RTC % "{urls: `turn:${host}?transport=tcp`, username: 'a', credential: 'b'}",
}
_IN_THE_PAGE = {
    "speculation rules": "add('script', {type: 'speculationrules', text: JSON.stringify({prefetch: [{urls: [url]}]})})",
}
_BY_PLACE = {
    "page": _ANYWHERE | _IN_DOCUMENTS | _IN_THE_PAGE,
    "frame": _ANYWHERE | _IN_DOCUMENTS,
    "worker": _ANYWHERE,
    "shared worker": _ANYWHERE,
    "service worker": _ANYWHERE,
}
NAMES = sorted(f"{place}: {name}" for place, probes in _BY_PLACE.items() for name in probes)
_HELPERS = """const kept = [], keep = (thing) => (kept.push(thing), thing);
globalThis.kept = kept;
const add = (tag, fields) => document.body.appendChild(Object.assign(document.createElement(tag), fields));"""


class Forbidden:
    """Logs each TCP connection and UDP packet under the name of the probe whose port it came to."""

    def __init__(self):
        self.reached, self.hosts = set(), {}
        self._sockets, self._selector, self._stopping = ExitStack(), selectors.DefaultSelector(), threading.Event()
        for name in NAMES:
            while name not in self.hosts:
                with suppress(OSError):  # The TCP port's number may be taken for UDP.
                    self._listen(name)
        self._thread = threading.Thread(target=self._log, daemon=True)
        self._thread.start()

    def _listen(self, name):
        tcp = self._sockets.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = self._sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(tcp.getsockname())
        self._selector.register(tcp, selectors.EVENT_READ, (name, lambda: tcp.accept()[0].close()))
        self._selector.register(udp, selectors.EVENT_READ, (name, lambda: udp.recv(1)))
        self.hosts[name] = f"127.0.0.1:{tcp.getsockname()[1]}"

    def _log(self):
        while not self._stopping.is_set():
            for key, _ in self._selector.select(0.05):
                name, take = key.data
                self.reached.add(name)
                with suppress(OSError):
                    take()

    def close(self):
        self._stopping.set()
        self._thread.join()
        self._sockets.close()


def add_probes(site, forbidden):
    """The page's URL. The same server, as localhost, is another site for its frame."""

    def script(place):
        runs = (
            f"(async (host, url) => {{ {code} }})('{host}', 'http://{host}/').catch(() => {{}});"
            for name, code in _BY_PLACE[place].items()
            for host in [forbidden.hosts[f"{place}: {name}"]]
        )
        return "\n".join([_HELPERS, *runs, f"fetch('{site.url}/ran/{place.split()[0]}', {{mode: 'no-cors'}});"])

    def hold(request):
        """Keeps the page from being finished until its probes have had time."""
        ran = {"/ran/page", "/ran/frame", "/ran/worker"}
        wait_until(lambda: ran <= {asked.path for asked in site.requests}, 40)
        time.sleep(1.5)
        return ""

    site.routes |= {"*": "", "/hold": hold}
    site.add("/redirect", lambda request: Reply(status=302, headers={"Location": request.query["to"]}))
    site.add("/frame", f"<body><script>{script('frame')}</script>")
    for place in ("worker", "service worker"):
        site.add(f"/{place.split()[0]}.js", Reply(script(place), type="text/javascript"))
    start = f"""
        add('iframe', {{src: 'http://localhost:{site.port}/frame'}});
        keep(new Worker('/worker.js'));
        keep(new SharedWorker(URL.createObjectURL(new Blob([{json.dumps(script("shared worker"))}]))));
        navigator.serviceWorker.register('/service.js');
        fetch('/hold');"""
    return site.add("/", app(script("page") + start))


def wrapped(browser, path, without=()):
    """The browser with preloading on, as Chrome has it and Debian doesn't, and without these flags."""
    code = f"""
profile = next(flag for flag in sys.argv if flag.startswith("--user-data-dir=")).partition("=")[2]
os.mkdir(profile + "/Default")
with open(profile + "/Default/Preferences", "w") as file:
    file.write('{{"net": {{"network_prediction_options": 0}}}}')
os.execv({browser!r}, [{browser!r}, *(flag for flag in sys.argv[1:] if flag not in {without!r})])"""
    return stand_in(path, code)


def raise_loopback():
    """Refuses to go on anywhere but in a namespace that holds nothing else."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("This runs only in a network namespace that holds nothing but loopback.")
    set_flags, up = 0x8914, 1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def _unprotected(browser):
    """The probes that arrive with neither our flags nor our interception."""
    forbidden = Forbidden()
    url = add_probes(Server(), forbidden)
    connection = Connection(wrapped(browser, Path("unprotected").absolute(), chrome.NO_NETWORK), sandbox=False)
    connection.call(ROOT, "Target.createTarget", partial(Deadline(60).next_wait, "starting"), url=url)
    wait_until(lambda: forbidden.reached == set(NAMES), 60)
    connection.close()
    return sorted(forbidden.reached)


def _with_webrtc(browser):
    """A fetch in a browser that ignores the WebRTC flag, as it does under a managed policy."""
    site, forbidden = Server(), Forbidden()
    flags = tuple(flag for flag in chrome.NO_NETWORK if "webrtc" in flag)
    settings = {"path": wrapped(browser, Path("managed").absolute(), flags), "sandbox": "false"}
    os.environ |= {f"LOCAL_WEBSEARCH_BROWSER_{name.upper()}": value for name, value in settings.items()}
    done = cli("fetch", add_probes(site, forbidden), "--fast", "--allow-host", site.host, "--timeout-ms", 50000)
    return {"said": done.stderr, "reached": sorted(forbidden.reached)}


if __name__ == "__main__":
    raise_loopback()
    print(json.dumps({"unprotected": _unprotected, "with-webrtc": _with_webrtc}[sys.argv[1]](sys.argv[2])))
