"""Detecting a server that shortens a prompt to fit its context length, and answers without saying so.

Ollama takes each part of a prompt as a message, and drops messages from the front until the rest fits. So the
token count that it reports need not be near its limit, and one request cannot reveal truncation. Two can: if
the prompt was read whole, the count rises when text is put before it.
"""

import math
import threading
from collections.abc import Callable

from PIL import Image

from alongside.errors import AlongsideError
from alongside.intent.prompts import Part

PADDING = "Read the following. " * 16  # about as many tokens as an answer, for which there must be room too
SHORTEST_CONTEXT, NEAR = 1024, 8  # tokens


class TruncationCheck:
    def __init__(self, url: str) -> None:
        self.is_ollama = False
        self._url, self._lock = url, threading.Lock()
        self._whole: list[tuple[int, ...]] = []  # the sizes of prompts that are known to fit

    def check(self, parts: list[Part], tokens: int, count: Callable[[list[Part]], int]) -> None:
        """Raise if the server truncated the prompt `parts`, for which it reported `tokens` input tokens.

        `count` sends another prompt, and returns the count that the server reports for that.
        """
        if not (tokens and (self.is_ollama or _fills_a_context(tokens))):
            return
        size = _size(parts)
        with self._lock:
            if any(all(map(int.__le__, size, whole)) for whole in self._whole):
                return
            if count([PADDING, *parts]) <= tokens:
                raise AlongsideError(
                    f"{self._url} cuts the prompt to fit its context length: the model read only {tokens:,} "
                    "tokens of it. Raise the server's context length (for Ollama, start it with "
                    "OLLAMA_CONTEXT_LENGTH=32768), or shrink the pictures with --max-pixels."
                )
            self._whole.append(size)


def _fills_a_context(tokens: int) -> bool:
    """Whether `tokens` is near a power of two, as context lengths are. This works behind a proxy too."""
    return tokens > SHORTEST_CONTEXT - NEAR and abs(tokens - 2 ** round(math.log2(tokens))) <= NEAR


def _size(parts: list[Part]) -> tuple[int, ...]:
    """The number of parts, the bytes of text, the pixels, and the samples of sound."""
    return (
        len(parts),
        sum(len(part.encode(errors="replace")) for part in parts if isinstance(part, str)),
        sum(part.width * part.height for part in parts if isinstance(part, Image.Image)),
        sum(len(part) for part in parts if not isinstance(part, str | Image.Image)),
    )
