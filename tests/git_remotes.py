"""Real git repositories for tests, and `git http-backend` on loopback."""

import base64
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]


def git(folder, *arguments):
    command = ["git", "-C", folder, *IDENTITY, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def bare_repository(folder, filters=True):
    folder.mkdir()
    git(folder, "init", "--bare", "--initial-branch=main")
    git(folder, "config", "uploadpack.allowFilter", str(filters))
    git(folder, "config", "http.receivepack", "true")
    return folder


def working_repository(folder, commits=1):
    folder.mkdir()
    git(folder, "init", "--initial-branch=main")
    for number in range(commits):
        (folder / "file").write_text(str(number))
        git(folder, "add", "file")
        git(folder, "commit", "-m", f"Commit {number}")
    return folder


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        logins = self.headers.get_all("Authorization", [])
        token = len(logins) == 1 and base64.b64decode(logins[0].split()[1]).decode().split(":")[1]
        if token not in ("write-token", "read-token"):
            return self.answer(401, b'WWW-Authenticate: Basic realm="git"', b"")
        if "receive-pack" in self.path and token != "write-token":
            return self.answer(403, b"Content-Type: text/plain", b"")
        fault = None
        if self.path.endswith("/git-receive-pack") and server.push_faults:
            fault = server.push_faults.pop(0)
        if fault == "drop the request":
            return None
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        reply = subprocess.run(
            ["git", "http-backend"], input=body, capture_output=True, env=os.environ | variables
        )
        if fault == "drop the answer":
            return None
        headers, _, content = reply.stdout.partition(b"\r\n\r\n")
        status = int(headers.split()[1]) if headers.startswith(b"Status") else 200
        return self.answer(status, headers, content)

    do_POST = do_GET

    def answer(self, status, headers, content):
        self.server.requests += 1
        self.server.bytes_sent += len(content)
        self.wfile.write(b"HTTP/1.0 %d -\r\n%b\r\n\r\n%b" % (status, headers, content))

    def log_message(self, *_):
        pass


@contextmanager
def served(repository):
    """Serves a bare repository to `write-token` and `read-token`, and counts what it sends."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Backend) as server:
        server.root = repository.parent
        server.url = f"http://127.0.0.1:{server.server_port}/{repository.name}"
        server.requests = server.bytes_sent = 0
        server.push_faults = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
