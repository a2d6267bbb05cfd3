"""Recognising the benchmark copy of ETH's first sequence, whose video has 15 frames a second and not 25.

The prediction benchmark takes its rows to be 0.4 s apart, like those of its other files. They are 0.667 s
apart. The file circulates under several names, and cut into parts, so it is known by its content.
"""

import zlib

import polars as pl

FPS = 15.0
FEWEST = 3  # tracks that must match
# The CRC-32 of "id first-frame last-frame", for every eighth track.
TRACKS = bytes.fromhex(
    "431a7b38603bf429552b86a366a5a04861a7334ad22f75ca5183adc0e83fc3a4560d4e4faccc00c1465d27f8f3ae6399"
    "e249c02caeaaaa38489e26cc4753bdf833c99b76f9a7c2dd59f54c57ba9eb77fc47dac0168a66595ddc5e28189d2eca5"
    "83a1541d3b9be89cba2db63ebd490c49a5876792f9b8014c8b2f0dd50c16086762b544263af527a3c70166dd89476578"
    "17af2fbee83fc9b472aa2c2ac0736c284de62e665ca9f246a7e2d7d41b298e1f94cf1580"
)


def is_eth_sequence(rows: pl.DataFrame) -> bool:
    """`rows` have agent and frame."""
    spans = rows.group_by("agent").agg(first=pl.min("frame"), last=pl.max("frame"))
    known = {int.from_bytes(TRACKS[at : at + 4], "big") for at in range(0, len(TRACKS), 4)}
    found = {zlib.crc32(f"{agent} {first} {last}".encode()) for agent, first, last in spans.iter_rows()}
    return len(known & found) >= FEWEST
