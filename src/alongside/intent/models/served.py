"""Setting up a model that runs on a server: a provider's, or any with OpenAI's chat API."""

import os
from typing import Any
from urllib.parse import urlsplit

from alongside.checks import check_count, check_positive
from alongside.errors import AlongsideError
from alongside.intent import prompts
from alongside.intent.box_conventions import convention_named, family_convention
from alongside.intent.interface import Card, Model
from alongside.intent.models.addresses import HOSTED, Address, host_of, is_loopback

TIMEOUT = 300.0  # seconds


def hosted(
    kind: str,
    name: str,
    *,
    boxes: str | None = None,
    max_pixels: int | None = None,
    max_tokens: int = 8192,
    timeout: float = TIMEOUT,
) -> Model:
    """A provider's model. `max_tokens` is large, because reasoning tokens count towards it."""
    address = HOSTED[kind]
    if (os.environ.get(address.url_variable) or address.url).rstrip("/") != address.url:
        # Obeying the variable could leak the key, and ignoring it could leak the frames.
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
    host = host_of(url)
    if kind == "local" and not is_loopback(host):
        raise AlongsideError(
            f"{host} is not this machine. To send frames there, name the model remote:{name}."
        )
    if key_variable is not None and key_variable not in os.environ:  # it is not shown, as it may be the key
        raise AlongsideError("--key-variable names no variable that is set. Give the name, not the key.")
    for owner in (one for one in HOSTED.values() if key_variable in one.key_variables):
        if (urlsplit(url).scheme, host) != ("https", host_of(owner.url)):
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
    from alongside.intent.models.client import ServedModel  # needs the `intent` extra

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
    return ServedModel(card, name, address, settings, timeout)
