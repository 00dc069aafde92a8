"""Decodes the frames on a console into messages."""

import base64
import zlib

import msgspec

from ..guest.channels import wire
from .messages import AnyMessage

_MAX_BATCH_BYTES = 4 * 2**20
_MAX_PENDING_FRAMES = 100_000
_BATCH_DECODER = msgspec.json.Decoder(list[AnyMessage])


def _decode_batch(text: str) -> list[AnyMessage]:
    try:
        return _BATCH_DECODER.decode(zlib.decompressobj().decompress(base64.b64decode(text), _MAX_BATCH_BYTES))
    except (zlib.error, msgspec.DecodeError) as error:
        raise ValueError(str(error)) from None


class FrameDecoder:
    """Turns reads of a console into messages: each once, in order, and none past a frame that is missing."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._next_frame = 0
        self._pending_frames: dict[int, tuple[bool, str]] = {}
        self._batch_chunks: list[str] = []

    def feed(self, text: str) -> list[AnyMessage]:
        """Return the messages that `text` completes. Raise ValueError for intact frames with invalid content."""
        for number, is_last, chunk in wire.iter_intact_frames(self._seed, text):
            if self._next_frame <= number < self._next_frame + _MAX_PENDING_FRAMES:
                self._pending_frames[number] = is_last, chunk
        messages: list[AnyMessage] = []
        while self._next_frame in self._pending_frames:
            is_last, chunk = self._pending_frames.pop(self._next_frame)
            self._next_frame += 1
            self._batch_chunks.append(chunk)
            if is_last:
                batch, self._batch_chunks = "".join(self._batch_chunks), []
                messages += _decode_batch(batch)
        return messages
