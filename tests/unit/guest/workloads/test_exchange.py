import socket
import ssl
import threading
import time
import unittest

from rally_plugins.hvbench.guest.crypto import protocols
from rally_plugins.hvbench.guest.system.workers import Stopwatch
from rally_plugins.hvbench.guest.workloads import exchange
from tests.unit.guest.helpers import run_trial


class ExchangeTest(unittest.TestCase):
    def test_a_handshake_has_the_studys_metrics_in_order(self):
        parts = run_trial(self, workload="exchange", key_bits=1024, clients=2)
        self.assertCountEqual(["keygen", "encrypt", "sign", "verify", "decrypt", "rebuild", "rt1", "rt2", "rt3"], parts)
        self.assertTrue(
            0 < parts["rt1"] < parts["rt1"] + parts["verify"] + parts["decrypt"] < parts["rt2"] < parts["rt3"]
        )

    def test_requests_report_round_trip_times_under_every_cipher(self):
        for cipher in ("aes", "rsa", "tls"):
            parts = run_trial(self, workload="exchange", phase="request", cipher=cipher, requests=3, clients=2)
            self.assertCountEqual(["rt1", "rt2", "rt3"], parts)

    def test_a_rejected_request_fails_the_case(self):
        with exchange.Server(protocols.SharedKeyProtocol(), None) as server:
            threading.Thread(target=server.serve_forever).start()
            self.addCleanup(server.shutdown)
            with self.assertRaisesRegex(RuntimeError, "refused a request: a message failed the check of its tag"):
                exchange.send_requests(
                    server.server_address[1], protocols.SharedKeyProtocol(), None, 1, Stopwatch(time.monotonic)
                )

    def test_tls_is_version_1_3_and_checks_the_certificate(self):
        (server_context, client_context), (_, untrusting_context) = (
            exchange.create_tls_contexts(1024),
            exchange.create_tls_contexts(2048),
        )
        server = exchange.Server(protocols.PlainProtocol(), server_context)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        with client_context.wrap_socket(
            socket.create_connection(server.server_address), server_hostname="localhost"
        ) as tls:
            self.assertEqual("TLSv1.3", tls.version())
        with self.assertRaises(ssl.SSLCertVerificationError):
            untrusting_context.wrap_socket(socket.create_connection(server.server_address), server_hostname="localhost")
