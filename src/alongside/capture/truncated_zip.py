"""The whole members of a ZIP archive that was cut off, as by a broken download.

`zipfile` needs the list of members at the archive's end. But each member also has a header of its own.
"""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

HEADER, SIGNATURE = struct.Struct("<4s2xHH4xIIIHH"), b"PK\x03\x04"
SIZES_FOLLOW = 0x8  # the flag of a member whose checksum and sizes come after its data
DESCRIPTOR, ZIP64, UNKNOWN_SIZE = b"PK\x07\x08", 1, 0xFFFFFFFF
BLOCK = 1 << 16


def whole_members(file: BinaryIO) -> Iterator[zipfile.ZipInfo]:
    """Yield the members before the first damaged one. Each `header_offset` is where the data begin."""
    length, start = file.seek(0, 2), 0
    with suppress(struct.error, zlib.error, EOFError):
        while True:
            file.seek(start)
            signature, flags, method, crc, packed, size, named, extra = HEADER.unpack(file.read(HEADER.size))
            if signature != SIGNATURE:
                return
            member = zipfile.ZipInfo(file.read(named).decode(errors="replace"))
            large = _zip64_sizes(file.read(extra))
            member.header_offset, member.compress_type, trailer = file.tell(), method, 0
            if flags & SIZES_FOLLOW:
                crc, packed, size = _inflated(file)
                file.seek(member.header_offset + packed)
                trailer = 4 * (file.read(4) == DESCRIPTOR) + (20 if large or size >= UNKNOWN_SIZE else 12)
                file.seek(member.header_offset + packed)
                if crc.to_bytes(4, "little") not in file.read(8):
                    return
            elif large and UNKNOWN_SIZE in (packed, size):
                size, packed = large
            if member.header_offset + packed > length:
                return
            member.CRC, member.compress_size, member.file_size = crc, packed, size
            start = member.header_offset + packed + trailer
            yield member


def open_member(file: BinaryIO, name: str) -> zipfile.ZipExtFile:
    """Open a member, whose checksum is verified as it is read."""
    for member in whole_members(file):
        if member.filename == name:
            file.seek(member.header_offset)
            return zipfile.ZipExtFile(file, "r", member)
    raise zipfile.BadZipFile(f"the archive has no whole {name}")


def _zip64_sizes(extra: bytes) -> tuple[int, ...] | None:
    while extra:
        kind, length = struct.unpack_from("<HH", extra)
        if kind == ZIP64:
            return struct.unpack_from("<QQ", extra, 4)
        extra = extra[4 + length :]
    return None


def _inflated(file: BinaryIO) -> tuple[int, int, int]:
    """The checksum, packed size and size of the deflated data that begin here."""
    inflater, start, crc, size = zlib.decompressobj(-zlib.MAX_WBITS), file.tell(), 0, 0
    while not inflater.eof:
        if not (block := file.read(BLOCK)):
            raise EOFError
        data = inflater.decompress(block)
        crc, size = zlib.crc32(data, crc), size + len(data)
    return crc, file.tell() - len(inflater.unused_data) - start, size
