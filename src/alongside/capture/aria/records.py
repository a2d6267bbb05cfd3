"""Meta's VRS container: tags, and streams of records. Only what is asked for is read from the disk."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alongside.capture.aria.layouts import RecordLayout
from alongside.capture.named_columns import unpacking
from alongside.errors import AlongsideError, damaged
from alongside.extras import needing
from alongside.files.sizes import MB
from alongside.world.arrays import Ints

with needing("aria", "Reading VRS files"):
    import lz4.frame
    import zstandard

Stream = tuple[int, int]  # its type and instance, such as (214, 1) for the colour camera
KINDS = {"Configuration": 2, "Data": 3}
HEAD = np.dtype(
    {
        "names": ["size", "before", "type", "version", "time", "instance", "kind", "packing", "unpacked"],
        "formats": ["<u4", "<u4", "<i4", "<u4", "<f8", "<u2", "u1", "u1", "<u4"],
    }
)
ENTRY = np.dtype([("time", "<f8"), ("size", "<u4"), ("kind", "u1"), ("type", "<i4"), ("instance", "<u2")])
LZ4 = 1  # a record's packing. The other is Zstandard
WHOLE_INDEX = 2  # the version of an index that lists every record
LARGEST_RECORD = 1000 * MB  # bytes, unpacked


class Records:
    def __init__(self, path: Path) -> None:
        self.path = path
        with unpacking(path) as file:
            if file.read(8) != b"VisionRe":
                raise AlongsideError(
                    f"{path} is no VRS file. Give the recording, or the folder of MPS results."
                )
        self._bytes = np.asarray(np.memmap(path, np.uint8, "r"))
        self._layouts: dict[str, RecordLayout] = {}
        with self.reading():
            self._head_size, index, description, first = struct.unpack_from("<Iqqq", self._bytes.data, 20)
            self.streams, self.tags = _described(io.BytesIO(self._payload(description)))
            first = first or description + int(self._heads([description])["size"][0])
            self._offsets, self._entries = self._indexed(index, first) or self._scanned(first)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A context that turns the errors that a damaged file causes into one message."""
        try:
            yield
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            ArithmeticError,
            RuntimeError,
            struct.error,
            zstandard.ZstdError,
        ) as error:
            raise damaged(self.path, str(error)[:100]) from error

    def find(self, stream: Stream, kind: str = "Data") -> Ints:
        """The byte offsets of a stream's records, in the file's order."""
        entries = self._entries
        of_stream = (entries["type"] == stream[0]) & (entries["instance"] == stream[1])
        return np.compress(of_stream & (entries["kind"] == KINDS[kind]), self._offsets)

    def settings(self, stream: Stream) -> dict[str, Any]:
        with self.reading():
            return self.read(self.find(stream, "Configuration")[0])[0]

    def read(self, offset: int) -> tuple[dict[str, Any], bytes]:
        return self._layout(self._listed_heads(np.array([offset]))[0]).read(self._payload(offset))

    def table(self, stream: Stream) -> NDArray[np.void]:
        """The fields of fixed size of all its records at once. It must have some records."""
        with self.reading():
            heads = self._listed_heads(offsets := self.find(stream))
            if (heads["version"] != heads["version"][0]).any():
                raise ValueError("a stream changes its format")
            fixed, packed = self._layout(heads[0]).fixed, heads["packing"] != 0
            rows = self._gather(np.where(packed, 0, offsets + self._head_size), fixed)
            for row in np.flatnonzero(packed):
                rows[row] = np.frombuffer(self._payload(offsets[row]), fixed, 1)[0]
            return rows

    def _layout(self, head: np.void) -> RecordLayout:
        kind = "Data" if head["kind"] == KINDS["Data"] else "Configuration"
        description = self.streams[head["type"], head["instance"]][f"DL:{kind}:{head['version']}:0"]
        if description not in self._layouts:
            self._layouts[description] = RecordLayout(description)
        return self._layouts[description]

    def _listed_heads(self, offsets: Ints) -> NDArray[np.void]:
        """Read record headers, and check them against the index to detect lost or added bytes."""
        heads, listed = self._heads(offsets), self._entries[self._offsets.searchsorted(offsets)]
        for offset in offsets[(heads["size"] != listed["size"]) | (heads["type"] != listed["type"])][:1]:
            raise ValueError(f"the record at byte {offset} is not the one that its index lists")
        return heads

    def _heads(self, offsets: Any) -> NDArray[np.void]:
        if np.max(offsets, initial=0) + HEAD.itemsize > len(self._bytes):
            raise ValueError(f"it ends at byte {len(self._bytes)}, before a record that it names")
        return self._gather(offsets, HEAD)

    def _gather(self, offsets: Any, record: np.dtype[np.void]) -> NDArray[np.void]:
        return np.asarray(sliding_window_view(self._bytes, record.itemsize)[offsets].view(record)[:, 0])

    def _payload(self, offset: int, skip: int = 0) -> bytes:
        size, *_, packing, unpacked = self._heads([offset]).item()
        stored = self._bytes[offset + self._head_size + skip : offset + size]
        if offset + size > len(self._bytes):
            raise ValueError(f"the record at byte {offset} is not whole")
        if unpacked > LARGEST_RECORD:
            raise ValueError(f"a record would unpack to over {LARGEST_RECORD // MB:,} MB, the limit")
        if not packing:
            return stored.tobytes()
        if packing == LZ4:
            return bytes(lz4.frame.LZ4FrameDecompressor().decompress(stored.tobytes(), unpacked))
        return zstandard.ZstdDecompressor().stream_reader(stored.tobytes()).read(max(unpacked - skip, 0))

    def _indexed(self, index: int, first: int) -> tuple[Ints, NDArray[np.void]] | None:
        """The records' offsets and entries from the index. None if it is missing or split into parts."""
        if index <= 0 or self._heads([index])["version"][0] != WHOLE_INDEX:
            return None
        # A list of the streams and the number of entries come first, and are never packed.
        skip = 4 + 6 * struct.unpack_from("<I", self._bytes.data, index + self._head_size)[0]
        (count,) = struct.unpack_from("<I", self._bytes.data, index + self._head_size + skip)
        entries = np.frombuffer(self._payload(index, skip + 4), ENTRY, count)
        ends = first + np.cumsum(entries["size"], dtype=np.int64)
        if len(ends) and ends[-1] > len(self._bytes):
            raise ValueError(f"it has {len(self._bytes)} of {ends[-1]} bytes")
        return (ends - entries["size"], entries) if len(ends) else None

    def _scanned(self, offset: int) -> tuple[Ints, NDArray[np.void]]:
        """The records' offsets and headers, from reading through the whole file."""
        offsets = []
        while offset < len(self._bytes):
            (size,) = struct.unpack_from("<I", self._bytes.data, offset)
            if not HEAD.itemsize <= size <= len(self._bytes) - offset:
                raise ValueError(f"the record at byte {offset} is not whole")
            offsets.append(offset)
            offset += size
        return np.array(offsets, np.int64), self._heads(offsets)


def _described(record: io.BytesIO) -> tuple[dict[Stream, dict[str, str]], dict[str, str]]:
    """Each stream's tags, and the file's."""

    def count() -> int:
        return int(struct.unpack("<I", record.read(4))[0])

    def text() -> str:
        return record.read(count()).decode(errors="replace")

    def tags() -> dict[str, str]:
        return {text(): text() for _ in range(count())}

    return {struct.unpack("<iH", record.read(6)): tags() | tags() for _ in range(count())}, tags()
