"""A small web server on loopback, for tests to fill with pages."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import ClassVar


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass
class Response:
    """`body` is text, bytes, or an iterator of bytes that is sent as it comes."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: {"Content-Type": "text/html; charset=utf-8"})


class Site:
    """`pages` maps a path to HTML, a Response, or a function from a Request to either."""

    _used_ports: ClassVar[set[int]] = set()

    def __init__(self, pages=None, tls=None):
        self.pages = dict(pages or {})
        self.requests = []
        self._server = self._on_a_new_port()
        self._server.site = self
        self._server.handle_error = lambda *_: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    @classmethod
    def _on_a_new_port(cls):
        """A browser that tests share remembers what an earlier site on the same port was allowed."""
        while (server := ThreadingHTTPServer(("127.0.0.1", 0), _Handler)).server_port in cls._used_ports:
            server.server_close()
        cls._used_ports.add(server.server_port)
        return server

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def answer(self, request):
        page = self.pages.get(request.path.partition("?")[0], Response("Not found", 404))
        page = page(request) if callable(page) else page
        return page if isinstance(page, Response) else Response(page)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, self.path, headers, body)
        self.server.site.requests.append(request)
        response = self.server.site.answer(request)
        content = response.body.encode() if isinstance(response.body, str) else response.body
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        if isinstance(content, bytes) and "Content-Length" not in response.headers:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command != "HEAD":
            for part in [content] if isinstance(content, bytes) else content:
                self.wfile.write(part)

    do_OPTIONS = do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def log_message(self, *_):
        pass
