import fcntl
import math
import os
import random
import unittest
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from rally_plugins.hvbench.guest.channels import console, wire
from rally_plugins.hvbench.protocol.decoder import FrameDecoder
from rally_plugins.hvbench.protocol.messages import Note
from tests import making
from tests.unit.guest.helpers import create_root

KERNEL_MESSAGE = "[   17.580931] clocksource: timekeeping watchdog on CPU0\n"
TIOCVHANGUP = 0x5437


def write_notes(texts, empty_batches=0):
    """Return the text that each flush writes."""
    flushes = []
    writer = console.MessageWriter(7, flushes.append, resend=math.inf)
    for text in texts:
        writer.add("note", "kind", text)
        writer.flush()
    for _ in range(empty_batches):
        writer.flush()
    return ["".join(f"{frame}\n" for frame in frames) for frames in flushes]


class MessageWriterTest(unittest.TestCase):
    @given(st.lists(st.text(max_size=900), max_size=6), st.randoms(use_true_random=False))
    def test_corruption_never_changes_or_reorders_a_message(self, texts, generator):
        log = "".join(write_notes(texts))
        for _ in range(6):
            position = generator.randint(0, len(log))
            log = (
                log[:position] + generator.choice([KERNEL_MESSAGE, "A", ""]) + log[position + generator.randint(0, 2) :]
            )
        received = FrameDecoder(7).feed(log)
        self.assertEqual([Note("kind", text) for text in texts[: len(received)]], received)

    def test_messages_survive_kernel_messages_and_line_prefixes(self):
        generator = random.Random(1)
        texts = [generator.randbytes(600).hex() for _ in range(40)]
        lines = (making.DATA / "lab/console-aesni.log").read_text().splitlines()
        for line in "".join(write_notes(texts, empty_batches=70)).splitlines():
            corrupted = line[:50] + KERNEL_MESSAGE + line[50:] if generator.random() < 0.15 else line
            lines.append(f"[   42.9] cloud-init[200]: {corrupted}")
        self.assertEqual([Note("kind", text) for text in texts], FrameDecoder(7).feed("\n".join(lines)))

    def test_a_truncated_or_restarted_log_loses_no_message(self):
        texts = [f"note {number}" for number in range(9)]
        flushes, decoder = write_notes(texts), FrameDecoder(7)
        reads = ["".join(flushes[:4]), "".join(flushes[:6])[25:], "", "".join(flushes[7:])]
        self.assertEqual(
            [Note("kind", text) for text in texts], [message for read in reads for message in decoder.feed(read)]
        )

    def test_frames_of_another_round_are_ignored(self):
        self.assertEqual([], FrameDecoder(8).feed("".join(write_notes(["stale"]))))

    def test_an_oversized_batch_is_rejected(self):
        with self.assertRaises(ValueError):
            FrameDecoder(7).feed("\n".join(wire.encode_batch(7, 0, [["note", "kind", "a" * 10_000_000]])))


class WriteDeviceTest(unittest.TestCase):
    def test_writing_continues_after_a_hangup(self):
        master, slave = os.openpty()
        self.addCleanup(os.close, master)
        self.addCleanup(os.close, slave)
        name = os.ttyname(slave)
        console.write_device(name, b"before;")
        self.assertEqual(b"before;", os.read(master, 100))
        try:
            fcntl.ioctl(slave, TIOCVHANGUP)
        except PermissionError:
            self.skipTest("only root may hang up a terminal")
        self.assertRaises(OSError, os.write, slave, b"lost")
        console.write_device(name, b"after;")
        self.assertEqual(b"after;", os.read(master, 100))


class ThrottleTest(unittest.TestCase):
    @given(st.lists(st.integers(1, 6000), min_size=1, max_size=200))
    def test_unread_output_stays_under_the_limit(self, sizes):
        clock, writes = mock.Mock(now=0.0), []
        clock.monotonic = lambda: clock.now
        clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
        with mock.patch.object(console, "time", clock):
            throttle = console.Throttle(console.UNREAD_LIMIT_BYTES, 4)
            for size in sizes:
                throttle.acquire(size)
                writes.append((clock.now, size))
        for start, _ in writes:
            self.assertLessEqual(sum(size for write_time, size in writes if start <= write_time < start + 4), 64 * 1024)


class SerialDevicesTest(unittest.TestCase):
    def test_the_serial_console_is_found_behind_a_graphical_one(self):
        devices = dict.fromkeys(["dev/hvc0", "dev/ttyS0", "dev/ttyAMA0", "dev/tty0"], "")
        for name in ("hvc0", "ttyS0", "ttyAMA0"):
            root = create_root(
                self, devices | {"proc/consoles": f"tty0  -WU (EC p  ) 4:1\n{name}  -W- (E  p a) 4:64\n"}
            )
            self.assertEqual([f"{root}dev/{name}"], console.find_serial_devices(root))

    def test_a_serial_port_that_the_kernel_does_not_log_to_is_still_used(self):
        root = create_root(self, {"dev/ttyS0": "", "proc/consoles": "tty0  -WU (EC p  ) 4:1\n"})
        self.assertEqual([f"{root}dev/ttyS0"], console.find_serial_devices(root))
