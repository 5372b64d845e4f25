"""An HTTP server on loopback that hands every request to one function."""

import contextlib
import http.server
import json
import threading
from collections.abc import Callable, Iterator
from typing import Any

# Takes a request's path and body. Returns the status, and bytes or a value to send as JSON.
Answer = Callable[[str, bytes], tuple[int, Any]]


def not_found(path: str, body: bytes) -> tuple[int, Any]:
    return 404, {"message": "Not Found"}


def serving(answer: Answer) -> contextlib.AbstractContextManager[str]:
    """Yields the server's URL."""
    return serving_requests(lambda method, target, body: answer(target.split("?")[0], body))


@contextlib.contextmanager
def serving_requests(answer: Callable[[str, str, bytes], tuple[int, Any]]) -> Iterator[str]:
    """`answer` also gets the method, and the query."""
    handler = type("Handler", (_Handler,), {"answer": staticmethod(answer)})
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_body(self) -> bytes:
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size)
            self.rfile.readline()
        self.rfile.readline()
        return body

    def respond(self) -> None:
        status, reply = self.answer(self.command, self.path, self.read_body())
        payload = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_: Any) -> None:
        pass
