import http.server
import json
import ssl
import threading
import unittest

import trustme

from rally_plugins.hvbench.guest.channels import console, signals
from rally_plugins.hvbench.protocol.decoder import FrameDecoder


class WaitConditionHandler(http.server.BaseHTTPRequestHandler):
    """Keeps the last signal of each id, as Heat does."""

    def do_POST(self):
        signal = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tokens.add((self.path, self.headers["X-Auth-Token"]))
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if status == 200:
            self.server.signals[signal["id"]] = signal["data"]
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class SignalSenderTest(unittest.TestCase):
    def start_server(self, statuses=(), tls=None):
        server = http.server.HTTPServer(("127.0.0.1", 0), WaitConditionHandler)
        server.statuses, server.signals, server.tokens = list(statuses), {}, set()
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def send_notes(self, url, count, authority=""):
        writer = console.MessageWriter(7, signals.SignalSender(url, "token", authority, 60).write, resend=0)
        for number in range(count):
            writer.add("note", "kind", str(number))
            writer.flush()

    def test_rejected_frames_are_retried_and_no_redirect_is_followed(self):
        server = self.start_server([200, 503, 302, 401])
        self.send_notes(f"http://127.0.0.1:{server.server_port}/signal", 8)
        self.assertEqual(
            list("01234567"), [note.text for note in FrameDecoder(7).feed("\n".join(server.signals.values()))]
        )
        self.assertEqual({("/signal", "token")}, server.tokens)

    def test_the_handle_does_not_grow_with_the_run(self):
        server = self.start_server()
        self.send_notes(f"http://127.0.0.1:{server.server_port}/signal", 50)
        self.assertEqual(20, len(server.signals))

    def test_the_token_goes_only_to_a_certificate_that_is_trusted(self):
        trusted_authority, other_authority = trustme.CA(), trustme.CA()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trusted_authority.issue_cert("localhost").configure_cert(tls)
        server = self.start_server(tls=tls)
        for hostname, authority, request_count in (
            ("localhost", "", 0),
            ("localhost", other_authority.cert_pem.bytes().decode(), 0),
            ("127.0.0.1", trusted_authority.cert_pem.bytes().decode(), 0),
            ("localhost", trusted_authority.cert_pem.bytes().decode(), 1),
        ):
            self.send_notes(f"https://{hostname}:{server.server_port}/signal", 1, authority)
            self.assertEqual(request_count, len(server.tokens))
