import time
import unittest

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest import workloads
from rally_plugins.hvbench.guest.crypto import protocols
from rally_plugins.hvbench.guest.system.workers import Stopwatch
from tests.unit.guest.helpers import flip_bit


class ProtocolsTest(unittest.TestCase):
    @given(st.sampled_from([("handshake", "rsa"), ("request", "rsa"), ("request", "aes")]), st.integers(0, 1000))
    def test_any_tampered_byte_fails_the_exchange(self, kind, index):
        protocol, stopwatch = protocols.create_protocol(*kind, 1024), Stopwatch(time.monotonic)
        request, validate_reply = protocol.build_request(stopwatch)
        reply = protocol.build_reply(request, stopwatch)
        validate_reply(reply)
        self.assertRaises(
            (RuntimeError, workloads.Unsupported), protocol.build_reply, flip_bit(request, index), stopwatch
        )
        self.assertRaises(RuntimeError, validate_reply, flip_bit(reply, index))
        self.assertRaises(RuntimeError, protocol.build_request(stopwatch)[1], reply)
