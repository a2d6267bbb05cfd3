"""Where a served model is, and which key may go there. Only `local:` keeps frames on the machine."""

import ipaddress
import os
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from alongside.checks import check_count, check_positive
from alongside.errors import AlongsideError
from alongside.intent import prompts
from alongside.intent.conventions import convention_named, family_convention
from alongside.intent.models.base import Card, Model

TIMEOUT = 300.0  # seconds


class Address(NamedTuple):
    api: str
    url: str
    key_variables: tuple[str, ...] = ()
    url_variable: str = ""  # by which the provider's own library can be sent elsewhere

    def key(self) -> str:
        """Empty if it needs none."""
        for variable in self.key_variables:
            if key := os.environ.get(variable, "").strip():
                if not (key.isascii() and key.isprintable()):
                    raise AlongsideError(f"{variable} has characters that no key has. Copy the key again.")
                return key
        if self.key_variables:
            raise AlongsideError(f"{self.url} needs a key. Put it in the variable {self.key_variables[0]}.")
        return ""


HOSTED = {
    "openai": Address("openai", "https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": Address(
        "anthropic", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL"
    ),
    "google": Address(
        "google",
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
    ),
}


def hosted(
    kind: str,
    name: str,
    *,
    boxes: str | None = None,
    max_pixels: int | None = None,
    max_tokens: int = 8192,
    timeout: float = TIMEOUT,
) -> Model:
    """`max_tokens` leaves room for reasoning, which counts towards it."""
    address = HOSTED[kind]
    if (os.environ.get(address.url_variable) or address.url).rstrip("/") != address.url:
        # Neither guess is safe: the key may be for the provider, and the frames not.
        raise AlongsideError(
            f"{address.url_variable} names another server, but {kind}: goes only to {address.url}. "
            "Unset it, or use local:NAME or remote:NAME with --url."
        )
    return _served(kind, name, address, boxes, max_pixels, timeout, {"max_tokens": max_tokens})


def compatible(
    kind: str,
    name: str,
    *,
    url: str = "",
    key_variable: str | None = None,
    boxes: str | None = None,
    max_pixels: int | None = None,
    max_tokens: int = 1024,
    timeout: float = TIMEOUT,
    seed: int = 0,
) -> Model:
    """A server with OpenAI's chat API. It gets no key unless `key_variable` names one."""
    check_count("seed", seed, 0, 2**31 - 1)
    host = _host(url)
    if kind == "local" and not _is_loopback(host):
        raise AlongsideError(
            f"{host} is not this machine. To send frames there, name the model remote:{name}."
        )
    if key_variable is not None and key_variable not in os.environ:  # it is not shown, as it may be the key
        raise AlongsideError("--key-variable names no variable that is set. Give the name, not the key.")
    for owner in (one for one in HOSTED.values() if key_variable in one.key_variables):
        if (urlsplit(url).scheme, host) != ("https", _host(owner.url)):
            raise AlongsideError(f"{key_variable} is only for {owner.url}. Use another variable for {host}.")
    address = Address("compatible", url.rstrip("/"), (key_variable,) if key_variable else ())
    settings = {"max_tokens": max_tokens, "temperature": 0, "seed": seed}
    return _served(kind, name, address, boxes, max_pixels, timeout, settings)


def _served(
    kind: str,
    name: str,
    address: Address,
    boxes: str | None,
    max_pixels: int | None,
    timeout: float,
    settings: dict[str, Any],
) -> Model:
    from alongside.intent.models.served import Served

    check_count("max tokens", settings["max_tokens"], 1, 10**6)
    check_positive("timeout", timeout)
    card = Card(
        name=f"{kind}:{name}",
        boxes=(convention_named(boxes) if boxes else family_convention(name)).within(max_pixels).name,
        max_pixels=max_pixels,
        sends_to=None if kind == "local" else address.url,
        settings={"prompts": prompts.VERSION, **settings},
        hears=kind != "anthropic",
        concurrent=True,
    )
    return Served(card, name, address, settings, timeout)


def _host(url: str) -> str:
    """Messages leave out the URL, in case it holds a key."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable()
    except ValueError:
        is_sound = False
    if not (is_sound and parts.hostname):
        raise AlongsideError("Give the server's address with --url, as in http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise AlongsideError("--url is stored, so it may have no password or query. Use --key-variable.")
    return parts.hostname


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
