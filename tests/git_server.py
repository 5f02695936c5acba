"""A real git server over HTTPS on this machine, which can be told to misbehave."""

import base64
import os
import ssl
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import trustme

from tests.support import IDENTITY, commit, git


class GitServer(ThreadingHTTPServer):
    """Serves the repositories in `root`. `mode` is smart, v0, dumb, stall, cut, credentials or redirect.

    `moved` maps the path of a renamed repository to its new URL. With a `token`, only that password is let in.
    """

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), lambda *arguments: _Handler(*arguments, directory=root))
        self.root, self.mode, self.requests, self.stopping = root, "smart", [], threading.Event()
        self.moved, self.token = {}, None
        authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        self.certificate = root / "authority.pem"
        authority.cert_pem.write_to_path(self.certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.host = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()


def publish(acme, server):
    """With the pin behind the tip, where a server need not offer it."""
    commit(acme.source, {"later.py": "later\n"})
    acme.bare, acme.url = server.root / "acme/cache", f"https://{server.host}/acme/cache"
    git(server.root, "clone", "-q", "--bare", acme.source, acme.bare)
    git(acme.bare, "config", "uploadpack.allowFilter", "true")
    git(acme.bare, "update-server-info")
    acme.edit("index.md", IDENTITY, acme.url)
    acme.configure({"fetch": True, "mirrors": {}})
    return acme


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        mode = self.server.mode
        self.server.requests.append(self.path)
        if mode == "stall":
            self.server.stopping.wait(120)
        elif mode == "dumb":
            super().do_GET()
        elif target := self.server.moved.get(self.path.partition("/info/refs")[0]):
            self._send(301, {"Location": f"{target}/info/refs?service=git-upload-pack"}, b"")
        elif mode == "credentials" or not self._has_token():
            self._send(401, {"WWW-Authenticate": 'Basic realm="git"'}, b"")
        elif mode == "redirect":
            self._send(301, {"Location": f"https://{self.server.host}/elsewhere{self.path}"}, b"")
        else:
            self._run_backend(mode)

    do_POST = do_GET

    def _has_token(self):
        sent = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        return self.server.token in (None, sent.partition(":")[2])

    def _run_backend(self, mode):
        path, _, query = self.path.partition("?")
        request = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": "" if mode == "v0" else self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.run(["git", "http-backend"], input=body, env=os.environ | request, capture_output=True)
        head, _, content = answer.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        is_cut = mode == "cut" and b"PACK" in content
        self._send(
            int(headers.pop("Status", "200")[:3]), headers, content, content.index(b"PACK") + 30 if is_cut else None
        )

    def _send(self, status, headers, content, length=None):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content[:length])

    def log_message(self, *_):
        pass
