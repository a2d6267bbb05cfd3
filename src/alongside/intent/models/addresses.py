"""Where a served model is, and which key may go there. Only `local:` keeps frames on the machine."""

import ipaddress
import os
from typing import NamedTuple
from urllib.parse import urlsplit

from alongside.errors import AlongsideError


class Address(NamedTuple):
    api: str
    url: str
    key_variables: tuple[str, ...] = ()
    url_variable: str = ""  # the variable with which the provider's own library is redirected

    def key(self) -> str:
        """The API key from the environment. Empty if the server needs none."""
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


def host_of(url: str) -> str:
    """Check the URL and return its host. Messages do not quote it, in case it holds a key."""
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.port != 0 and url.isprintable()
    except ValueError:
        is_valid = False
    if not (is_valid and parts.hostname):
        raise AlongsideError("Give the server's address with --url, as in http://localhost:8000/v1")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise AlongsideError("--url is stored, so it may have no password or query. Use --key-variable.")
    return parts.hostname


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
