"""An HTTP proxy between hvbench and the lab, for faults that a healthy cloud does not make."""

import http.client
import http.server
import threading
import time
from urllib.parse import urlsplit

DROP = "drop"
"""The lab acts on the request, and its reply is lost."""


class Handler(http.server.BaseHTTPRequestHandler):
    def relay(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((time.monotonic(), self.headers.get("X-Auth-Token"), body))
        fault = self.server.fault(self.command, url, self.headers) if url.hostname == "127.0.0.1" else 403
        fault = fault or self.server.refuses(url, body)
        if fault not in (None, DROP):
            self.server.faults += 1
            return self.answer(fault, [("Content-Type", "application/json")], b'{"error": {"message": "injected"}}')
        lab = http.client.HTTPConnection(url.hostname, url.port, timeout=180)
        lab.request(self.command, url._replace(scheme="", netloc="").geturl(), body, dict(self.headers))
        reply = lab.getresponse()
        content = reply.read()
        lab.close()
        if fault != DROP:
            self.answer(reply.status, reply.getheaders(), content)

    do_GET = do_POST = do_PUT = do_DELETE = relay

    def answer(self, status, headers, content):
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)


def start(test, fault=lambda *_: None, refuses=lambda *_: None):
    """`fault` takes a request's method, URL and headers, and gives a status to answer with, DROP or nothing.

    `refuses` does the same from the URL and the body.
    """
    proxy = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    proxy.fault, proxy.refuses, proxy.seen, proxy.faults = fault, refuses, [], 0
    threading.Thread(target=proxy.serve_forever, daemon=True).start()
    test.addCleanup(proxy.server_close)
    test.addCleanup(proxy.shutdown)
    test.environment = {name: value for name, value in test.environment.items() if not name.lower().endswith("_proxy")}
    test.environment["http_proxy"] = f"http://127.0.0.1:{proxy.server_port}"
    return proxy
