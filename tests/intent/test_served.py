"""Against stand-ins for the three hosted APIs, on loopback."""

import json
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from alongside import AlongsideError
from alongside.intent import Inputs, Samples, ask, dry_run, load_model, run
from alongside.intent.models.addresses import HOSTED

KEY = "made-up-key-0123456789"
SAID = json.dumps({"cues": ["verbal"], "verb": "cut", "category": "leek", "box": [100, 200, 300, 400]})
MODELS = {"openai": "gpt-5.2", "anthropic": "claude-opus-4-6", "google": "gemini-3-flash-preview"}
FRAME = np.zeros((100, 100, 3), np.uint8)


def body_of(path, what):
    text = {"answer": SAID, "cut": SAID[:30], "refuse": None}[what]
    if path == "/chat/completions":
        message = {"role": "assistant", "content": text, "refusal": None if text else "I cannot."}
        choice = {"index": 0, "message": message, "finish_reason": "length" if what == "cut" else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
        return {
            "id": "1",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "choices": [choice],
            "usage": usage,
        }
    if path.startswith("/v1/messages"):
        stop = {"answer": "end_turn", "cut": "max_tokens", "refuse": "refusal"}[what]
        content = [{"type": "text", "text": text}] if text else []
        rest = {
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {"input_tokens": 100, "output_tokens": 7},
        }
        return dict(id="msg_1", type="message", role="assistant", model="m", content=content, **rest)
    assert path == "/v1beta/models/gemini-3-flash-preview:generateContent"
    content, stop = {"role": "model", "parts": [{"text": text}]}, "MAX_TOKENS" if what == "cut" else "STOP"
    given = {"candidates": [{"content": content, "finishReason": stop}]}
    usage = {"usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 7, "totalTokenCount": 107}}
    return usage | (given if text else {"promptFeedback": {"blockReason": "SAFETY"}})


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.seen.append((time.monotonic(), self.headers, json.loads(sent)))
        what, headers = self.server.script.pop(0) if self.server.script else "answer", {}
        if isinstance(what, str):
            status, body = 200, body_of(self.path, what)
        elif "v1beta" in self.path:  # Gemini gives its delay in the body
            delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.0s"}
            error = {"status": "RESOURCE_EXHAUSTED", "details": [delay]} if what == 429 else {}
            status, body = what, {"error": {"code": what, "message": f"No, {KEY}.", **error}}
        else:
            kind = "rate_limit_error" if what == 429 else "invalid_request_error"
            status, body = what, {"type": "error", "error": {"type": kind, "message": f"No, {KEY}."}}
            headers = {"retry-after": "1"} if what == 429 else {}
        self.send_response(status)
        for name, value in {"content-type": "application/json", "location": "/moved", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("alongside.intent.asking.FIRST_WAIT", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.seen, server.script, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        for kind, address in HOSTED.items():
            monkeypatch.setitem(HOSTED, kind, address._replace(url=server.url))
            monkeypatch.setenv(address.key_variables[0], KEY)
            monkeypatch.delenv(address.url_variable, raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", MODELS)
def test_limits_refusals_cuts_and_resuming(kind, server, example, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    model, samples = load_model(f"{kind}:{MODELS[kind]}"), Samples(example, "joint-attention")
    assert (dry_run(model, samples, tmp_path).requests, server.seen) == (4, [])
    server.script = [429, "answer", "refuse", "cut", 500, 500]
    tally = run(model, samples, tmp_path, concurrency=1, retries=1).tally()
    assert tally.outcomes == {"answered": 1, "refused": 1, "cut off": 1, "failed": 1}
    assert (len(server.seen), tally.input_tokens, tally.output_tokens) == (6, 300, 21)
    (first, headers, body), (second, *_) = server.seen[:2]
    assert second - first >= 1
    assert KEY in headers["x-goog-api-key" if kind == "google" else "authorization"]
    form = body[{"openai": "response_format", "anthropic": "output_config"}.get(kind, "generationConfig")]
    assert "left_box" in json.dumps(form)
    assert json.dumps(body).count("image/jpeg") == 1
    assert KEY not in caplog.text + "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert run(model, samples, tmp_path).tally().outcomes["answered"] == 2
    assert len(server.seen) == 7
    with pytest.raises(AlongsideError, match="speech text, not none"):
        run(model, Samples(example, "joint-attention", inputs=Inputs(speech="none")), tmp_path)
    for status in (401, 307):
        server.script, server.seen = [status], []
        with pytest.raises(AlongsideError) as caught:
            ask(model, "anticipation", FRAME, retries=3)
        assert (len(server.seen), KEY in str(caught.value)) == (1, False)


@pytest.mark.parametrize(
    ("name", "box"),
    [
        ("Qwen3-VL-8B", (10, 20, 20, 20)),
        ("gemma-4", (20, 10, 20, 20)),
        ("claude", np.array([1, 2, 2, 2]) / 0.1092),
    ],
)
def test_a_live_moment_on_a_local_server_gets_no_key(name, box, server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    model, sound = load_model(f"local:{name}", url=server.url), np.zeros(1600, np.float32)
    answer, _ = ask(model, "anticipation", FRAME, [FRAME] * 2, {"leader": "Cut it."}, sound)
    assert (answer.verb, answer.box) == ("cut", pytest.approx(box))
    ((_, headers, body),) = server.seen
    assert KEY not in str(headers)
    kinds = [part["type"] for part in body["messages"][0]["content"]]
    assert (kinds.count("image_url"), kinds.count("input_audio")) == (3, 1)
    assert body["response_format"]["type"] == "json_schema"


def test_names_say_where_frames_and_keys_go(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other")
    for name, options, message in [
        ("local:m", {"url": "http://gpu.invalid/v1"}, "remote:m"),
        ("local:m", {"url": server.url, "key_variable": "OPENAI_API_KEY"}, "is only for"),
        ("local:m", {"url": f"{server.url}?key=1"}, "no password or query"),
        ("google:m", {"url": server.url}, "--url does not apply"),
        ("openai:m", {}, "names another server"),
        ("gpt-4o", {}, "Known: random"),
    ]:
        with pytest.raises(AlongsideError, match=message):
            load_model(name, **options)


class Ollama(StandIn):
    """It takes each part as a message and drops the first ones until the rest fit. Only max_tokens counts."""

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.seen.append(sent)
        sizes = [len(part["text"]) // 4 if "text" in part else 768 for part in sent["messages"][0]["content"]]
        while self.server.drops_messages and sum(sizes) > self.server.context:
            del sizes[0]
        body = body_of(self.path, "cut" if sent.get("max_tokens", 99) < 7 else "answer")
        body["usage"]["prompt_tokens"] = min(sum(sizes), self.server.context)
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body | {"system_fingerprint": self.server.fingerprint}).encode())


@pytest.mark.parametrize("is_ollama", [True, False])
def test_a_server_that_cuts_the_prompt_ends_the_run(is_ollama, server, example, tmp_path):
    """The other server is behind a proxy, and cuts tokens and not messages."""
    server.RequestHandlerClass, server.context = Ollama, 4096
    server.drops_messages, server.fingerprint = is_ollama, "fp_ollama" if is_ollama else None
    model = load_model("local:m", url=server.url, max_pixels=10_000)
    assert ask(model, "anticipation", FRAME).answer.verb == "cut"
    assert ask(model, "anticipation", FRAME).answer.verb == "cut"
    assert [sent["max_tokens"] for sent in server.seen] == ([1024, 1, 1024] if is_ollama else [1024, 1024])
    samples = Samples(example, "handover")
    with pytest.raises(AlongsideError, match=r"cuts the prompt.*OLLAMA_CONTEXT_LENGTH"):
        run(model, samples.only(samples.events[:1]), tmp_path)
    server.context = 8192
    assert run(model, samples.only(samples.events[:1]), tmp_path).tally().input_tokens > 6 * 768
    brief = load_model("local:m", url=server.url, max_tokens=5)
    assert ask(brief, "anticipation", FRAME).reply.outcome == "cut off"
