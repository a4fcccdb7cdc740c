"""Talking in JSON lines to a running program."""

import json
import queue
import subprocess
import threading
from contextlib import suppress

PATIENCE = 60


class Peer:
    def __init__(self, argv, **options):
        self.process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        # Every message read so far, and the last one as it was on the wire.
        self.seen, self.last_line = [], b""
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")

    def send(self, **message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self, **wanted):
        """The next message that has these fields."""
        while line := self._lines.get(timeout=PATIENCE):
            self.last_line = line
            self.seen.append(message := json.loads(line))
            if all(message.get(name) == value for name, value in wanted.items()):
                return message
        raise AssertionError(f"It ended before sending {wanted}. Its last messages: {self.seen[-3:]}")

    def close(self):
        """Close its stdin, and give its exit code."""
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
