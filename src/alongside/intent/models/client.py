"""One request to a served model, through Pydantic AI. Retries are in `intent.asking`."""

from typing import Any, cast

from alongside.errors import AlongsideError
from alongside.extras import needing
from alongside.intent.interface import Card, NoReplyError, Reply
from alongside.intent.models.addresses import Address
from alongside.intent.models.providers import connect, encoded
from alongside.intent.models.truncation import TruncationCheck
from alongside.intent.moment import Moment
from alongside.intent.prompts import Part, prompt_for

with needing("intent", "A served model"):
    import httpx2
    from anyio.from_thread import start_blocking_portal
    from pydantic_ai import ModelRequest, ModelResponse, UserPromptPart, exceptions, models
    from pydantic_ai.direct import model_request
    from pydantic_ai.output import OutputObjectDefinition
    from pydantic_ai.settings import ModelSettings

_TRANSIENT = (exceptions.ModelConnectionError, exceptions.ModelEmptyResponseError, httpx2.TransportError)


class ServedModel:
    def __init__(
        self, card: Card, name: str, address: Address, settings: dict[str, Any], timeout: float
    ) -> None:
        self.card, self._name, self._address, self._timeout = card, name, address, timeout
        self._settings = cast(ModelSettings, {**settings, "max_retries": 0, "timeout": timeout})
        self._was_reached, self._truncation = False, TruncationCheck(address.url)

    def reply(self, moment: Moment) -> Reply:
        key, (parts, schema) = self._address.key(), prompt_for(moment, self.card.convention)
        response = self._send(parts, schema, key, self._settings)
        if self._address.api == "compatible":
            brief = cast(ModelSettings, {**self._settings, "max_tokens": 1})
            self._truncation.check(
                parts,
                response.usage.input_tokens,
                lambda longer: self._send(longer, schema, key, brief).usage.input_tokens,
            )
        text = _redacted(key, response.text or (response.provider_details or {}).get("refusal") or "")
        reply = Reply(text, "answered", response.usage.input_tokens, response.usage.output_tokens)
        if response.finish_reason == "content_filter":
            return reply._replace(outcome="refused")
        return reply._replace(outcome="cut off") if response.finish_reason == "length" else reply

    def _send(
        self, parts: list[Part], schema: dict[str, Any], key: str, settings: ModelSettings
    ) -> ModelResponse:
        request = ModelRequest([UserPromptPart(list(map(encoded, parts)))])
        # A thread of its own, as the caller's may be running an event loop.
        with start_blocking_portal() as portal:
            response: ModelResponse | Exception = portal.call(self._request, request, schema, key, settings)
        if isinstance(response, Exception):  # raised afresh, so that no traceback leads to the key
            raise self._explained(response, key)
        self._was_reached = True
        return response

    async def _request(
        self, request: ModelRequest, schema: dict[str, Any], key: str, settings: ModelSettings
    ) -> ModelResponse | Exception:
        # A redirect would take the key and the frames elsewhere, and so would a local server's proxy.
        client = httpx2.AsyncClient(
            timeout=self._timeout, follow_redirects=False, trust_env=bool(self.card.sends_to)
        )
        client.event_hooks["response"].append(self._note_server)
        async with client:
            with needing("intent", "A served model"):
                model = connect(self._address, self._name, key, client)
            form = models.ModelRequestParameters()
            if model.profile.get("supports_json_schema_output"):  # older ones go by the prompt
                output = OutputObjectDefinition(schema, "answer", strict=True)
                form = models.ModelRequestParameters(output_mode="native", output_object=output)
            try:
                return await model_request(
                    model,
                    [request],
                    model_settings=settings,
                    model_request_parameters=form,
                    instrument=False,
                )
            except (exceptions.AgentRunError, exceptions.UserError, httpx2.HTTPError) as error:
                return error

    async def _note_server(self, response: httpx2.Response) -> None:
        """Recognise Ollama by its `system_fingerprint`, which Pydantic AI does not pass on."""
        self._truncation.is_ollama |= b'"fp_ollama"' in await response.aread()

    def _explained(self, error: Exception, key: str) -> AlongsideError:
        url, status = self._address.url, getattr(error, "status_code", None)
        said = _redacted(key, str(getattr(error, "body", None) or error))[:400]
        said = f"{url} answered {status}: {said}" if status else f"{url}: {said}"
        if isinstance(error, exceptions.ModelAuthenticationError) or status in (401, 403):
            variable = next(iter(self._address.key_variables), "--key-variable")
            return AlongsideError(f"{url} does not accept the key for {self._name}. Check {variable}.")
        if isinstance(error, exceptions.ModelQuotaExceededError):
            return AlongsideError(f"{said} Top up the account or wait for its quota, and run again.")
        if isinstance(error, exceptions.UserError) or status == 404 or (status or 400) < 400:
            return AlongsideError(f"{said} Check the model's name and address, and what it takes.")
        if getattr(error, "phase", None) == "connect" and not self._was_reached:
            return AlongsideError(f"{url} cannot be reached. Check the address, and that the server runs.")
        self._was_reached = True
        is_transient = (
            (status >= 500 or status in (408, 409, 429)) if status else isinstance(error, _TRANSIENT)
        )
        return NoReplyError(said, passing=is_transient, wait=getattr(error, "retry_after", None))


def _redacted(key: str, text: str) -> str:
    """Redact the key, which a server may echo. A dummy such as "1" is left, as answers contain it."""
    return text.replace(key, "[key]") if len(key) >= 8 else text
