"""One strategy of damage for every reader's files, and what a reader must make of it."""

import re
from contextlib import contextmanager
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from alongside import AlongsideError

KINDS = ("cut", "drop", "repeat", "flip", "insert", "replace word", "drop line", "repeat line")
WORDS = (
    *(b"", b"0", b"-1", b"0.5", b"1e-320", b"1e308", b"1e999", b"nan", b"-inf", b"9" * 19, b"9" * 400),
    *(b"x", b"true", b"null", b"[]", b"{}", b'""', b'"a"', b"[[1]]", b"2026-13-01", b"*a", b"..", b"/"),
    *(
        b'"',
        b"[",
        b"{",
        b",",
        b";",
        b"#",
        b"=",
        b"\n",
        b"\r",
        b"\0",
        b"\\u0000",
        b"\xff\xff\xff\x7f",
        b"\xe9",
    ),
)


class Damage(NamedTuple):
    kind: str
    at: int  # the place, modulo the number of bytes, words or lines
    size: int
    word: bytes

    def done_to(self, content):
        unit = {"word": rb"[\w.+-]+", "line": rb"[^\n]*\n"}.get(self.kind.split()[-1])
        spans = [found.span() for found in re.finditer(unit, content)] if unit else []
        start = self.at % (len(content) or 1)
        start, stop = spans[self.at % len(spans)] if spans else (start, start + self.size)
        before, part, after = content[:start], content[start:stop], content[stop:]
        changed = {
            "drop": b"",
            "repeat": 2 * part,
            "flip": bytes(byte ^ 1 << self.size % 8 for byte in part[:1]) + part[1:],
            "insert": self.word + part,
            "replace": self.word,
        }
        return before if self.kind == "cut" else before + changed[self.kind.split()[0]] + after


def damages(kinds=KINDS):
    """Hypothesis favours small numbers, which would all fall on a file's first bytes; hence the factor."""
    places = st.integers(0, 2**16).map(lambda number: 7919 * number)
    return st.builds(Damage, st.sampled_from(kinds), places, st.integers(1, 40), st.sampled_from(WORDS))


@contextmanager
def holding(file, content):
    whole = file.read_bytes()
    file.write_bytes(content)
    try:
        yield
    finally:
        file.write_bytes(whole)


def outcome(read, file, content):
    """What `read` gives while `file` has this content, or None if it refuses in a sentence that ends."""
    with holding(file, content):
        try:
            return read()
        except AlongsideError as error:
            message = str(error)
    assert message.endswith((".", "?")), message
    return None


def check_damaged(file, read, examples=15):
    """`read` must give something, or refuse. Any other exception, and any warning, fails the test."""
    whole = file.read_bytes()
    assert read() is not None

    @settings(max_examples=examples)
    @given(st.lists(damages(), min_size=1, max_size=2))
    def check(several):
        content = whole
        for damage in several:
            content = damage.done_to(content)
        outcome(read, file, content)

    check()
