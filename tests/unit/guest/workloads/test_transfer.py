import socket
import threading
import unittest

from rally_plugins.hvbench.guest.workloads import transfer
from tests.unit.guest.helpers import flip_bit, run_trial


class TransferTest(unittest.TestCase):
    def test_each_end_splits_its_cpu_time(self):
        for algorithm in ("none", *transfer.CIPHERS):
            stages = ["read", "write"]
            if algorithm != "none":
                stages.append("cipher")
            if algorithm in ("aes", "arc4", "3des"):
                stages.append("hmac")
            parts = run_trial(self, workload="transfer", algorithm=algorithm, size="1MiB", disk="1MiB")
            for end in ("sender", "receiver"):
                self.assertAlmostEqual(
                    parts.pop(f"{end}_cpu"), sum(parts.pop(f"{end}_{stage}_cpu") for stage in stages)
                )
            self.assertEqual({}, parts)

    def test_the_receiver_detects_a_changed_byte_or_tag(self):
        for algorithm, index, message in (("none", 5, "differs"), ("aes", -1, "its tag"), ("aes-gcm", -1, "its tag")):
            case, sent = dict(algorithm=algorithm, size="1MiB", disk="none"), bytearray()
            transfer.Endpoint(case, True, type("RecordingSocket", (), {"sendall": sent.extend})()).run_steps(4)
            sender_socket, receiver_socket = socket.socketpair()
            with sender_socket, receiver_socket, self.assertRaisesRegex(RuntimeError, message):
                threading.Thread(
                    target=self.send_ignoring_errors, args=(sender_socket, flip_bit(bytes(sent), index))
                ).start()
                transfer.Endpoint(case, False, receiver_socket).run_steps(4)

    def send_ignoring_errors(self, connection, data):
        try:
            connection.sendall(data)
        except OSError:
            return
