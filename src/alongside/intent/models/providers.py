"""Pydantic AI's client for each kind of server, and a prompt's parts in the form that it takes."""

import io
import wave
from urllib.parse import urlsplit

from PIL import Image

from alongside.extras import needing
from alongside.intent.models.addresses import Address
from alongside.intent.moment import SOUND_RATE
from alongside.intent.prompts import Part

with needing("intent", "A served model"):
    import httpx2
    from pydantic_ai import BinaryContent, models

_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length", "user-agent")
_OPENAI_HOSTS = ("api.openai.com", ".openai.azure.com")


def connect(address: Address, name: str, key: str, client: httpx2.AsyncClient) -> models.Model:
    """Make the server's client. Imports are late, since each provider's library takes a second."""
    if address.api == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(
            name, provider=AnthropicProvider(api_key=key, base_url=address.url, http_client=client)
        )
    if address.api == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(
            name, provider=GoogleProvider(api_key=key, base_url=address.url, http_client=client)
        )
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if address.api == "openai":
        return OpenAIChatModel(name, provider=OpenAIProvider(address.url, key, http_client=client))

    async def only_ours(request: httpx2.Request) -> None:
        """Strip the OpenAI account headers that OpenAI's library takes from the environment."""
        kept = {header: value for header, value in request.headers.items() if header in _PLAIN_HEADERS}
        request.headers = httpx2.Headers(kept | ({"authorization": f"Bearer {key}"} if key else {}))

    client.event_hooks["request"].append(only_ours)
    # Other servers all know max_tokens, and some, such as Ollama, silently ignore OpenAI's newer name for it.
    is_openai = (urlsplit(address.url).hostname or "").endswith(_OPENAI_HOSTS)
    profile = OpenAIModelProfile(
        supports_json_schema_output=True, openai_chat_supports_max_completion_tokens=is_openai
    )
    provider = OpenAICompatibleProvider(
        "compatible", base_url=address.url, http_client=client, profile=lambda _: profile
    )
    return OpenAIChatModel(name, provider=provider)


def encoded(part: Part) -> str | BinaryContent:
    if isinstance(part, str):
        return part
    file = io.BytesIO()
    if isinstance(part, Image.Image):
        part.save(file, "JPEG", quality=92)
        return BinaryContent(file.getvalue(), media_type="image/jpeg")
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SOUND_RATE, 0, "NONE", ""))
        sound.writeframes((part.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return BinaryContent(file.getvalue(), media_type="audio/wav")
