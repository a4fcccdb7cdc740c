"""Loopback servers that tests and benchmarks start: HTTP or TLS, a proxy, and DNS."""

import json
import socket
import socketserver
import ssl
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    """`body` is text, bytes, or data to send as JSON."""

    body: object = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes
    # For routes that write the reply themselves.
    socket: socket.socket

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))

    @property
    def json(self):
        return json.loads(self.body)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body, self.connection)
        self.server.requests.append(request)
        route = self.server.routes.get(request.path, self.server.routes.get("*", Reply("Not here", 404)))
        if (reply := route(request) if callable(route) else route) is not None:
            self._send(reply if isinstance(reply, Reply) else Reply(reply))

    do_POST = do_GET

    def _send(self, reply):
        is_json = isinstance(reply.body, dict | list)
        body = json.dumps(reply.body) if is_json else reply.body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json" if is_json else reply.type, "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        """As a proxy it never connects onward: it answers the tunnel itself."""
        self.server.tunnels.append(self.path)
        if not self.server.tunnel_tls:
            self.send_error(502)
            return
        self.send_response(200)
        self.end_headers()
        with self.server.tunnel_tls.wrap_socket(self.connection, server_side=True) as inner:
            _Handler(inner, self.client_address, self.server)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path, or "*", to a Reply, a body, or a function from a Request to either."""

    request_queue_size = 128

    def __init__(self, address="127.0.0.1", port=0, tls=None, tunnel_tls=None):
        super().__init__((address, port), _Handler)
        self.tls, self.tunnel_tls = tls, tunnel_tls
        self.routes, self.requests, self.tunnels = {}, [], []
        self.connections = 0
        self.stopping = threading.Event()
        self.port = self.server_port
        self.host = f"{address}:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        # Without the base class's reverse look-up of the address.
        socketserver.TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def finish_request(self, request, client_address):
        self.connections += 1
        with suppress(OSError):
            if not self.tls:
                return super().finish_request(request, client_address)
            with self.tls.wrap_socket(request, server_side=True) as wrapped:
                return super().finish_request(wrapped, client_address)

    def add(self, path, route):
        self.routes[path] = route
        return self.url + path

    def stall(self, request=None):
        """A route that never answers."""
        self.stopping.wait(60)

    def stop(self):
        if not self.stopping.is_set():
            self.stopping.set()
            self.shutdown()
            self.server_close()


def tls_context(authority, *names):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names).configure_cert(context)
    return context


class DnsStub(socketserver.UDPServer):
    """`answers` maps a name to successive answers, each a list of IPv4 addresses. The last one repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.answers, self.silent = {}, False
        self.host = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def finish_request(self, request, client_address):
        import dns.message
        import dns.rrset

        query = dns.message.from_wire(request[0])
        response, question = dns.message.make_response(query), query.question[0]
        answers = self.answers.get(question.name.to_text(omit_final_dot=True))
        if not answers:
            response.set_rcode(dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.A:
            addresses = answers.pop(0) if len(answers) > 1 else answers[0]
            response.answer.append(dns.rrset.from_text(question.name, 0, "IN", "A", *addresses))
        if not self.silent:
            request[1].sendto(response.to_wire(), client_address)

    def stop(self):
        self.shutdown()
        self.server_close()
