"""One question to a model on an OpenAI-compatible endpoint. This is the only place where the app uses the network."""

import importlib
import json
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from engramory_desktop.dream.outcomes import ModelError
from engramory_desktop.dream.replies import without_thoughts
from engramory_desktop.files.reading import MIB
from engramory_desktop.settings.dream import Provider, Route

LONGEST_REPLY = MIB
_LOOK_SECONDS = 0.1
# By the last, the client knows that it must not read the whole reply itself.
_SENT_HEADERS = {"host", "accept", "content-length", "content-type", "user-agent", "x-stainless-raw-response"}


class Question(NamedTuple):
    instructions: str
    data: str
    tokens: int


def is_local(base_url: str) -> bool:
    import ipaddress

    try:
        host = urlsplit(base_url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def ask(provider: Provider, route: Route, key: str | None, question: Question, is_cancelled: Callable[[], bool]) -> str:
    """Raises ModelError, which holds no key."""
    import asyncio  # With TLS it takes 3 MB, and many never choose a model.

    if provider.api_key_env and not key:
        raise ModelError("no-variable", provider.api_key_env)
    if key and not (key.isascii() and key.isprintable()):  # The HTTP library would quote it in its complaint.
        raise ModelError("key")
    importlib.import_module("openai")  # That can take seconds, which are not the model's.
    if is_cancelled():  # Meanwhile, or while the keyring asked for its password.
        raise ModelError("cancelled")

    async def patiently() -> bytes:
        request = asyncio.ensure_future(_request(provider, route, key, question))
        deadline = asyncio.get_running_loop().time() + provider.timeout_seconds
        while not (await asyncio.wait([request], timeout=_LOOK_SECONDS))[0]:
            if is_cancelled():
                raise ModelError("cancelled")
            if asyncio.get_running_loop().time() > deadline:
                raise ModelError("slow", str(provider.timeout_seconds))
        return request.result()

    return _answer(asyncio.run(patiently()))


async def _request(provider: Provider, route: Route, key: str | None, question: Question) -> bytes:
    import openai

    async def before(request: Any) -> None:
        """The client adds what the environment holds for OpenAI, whatever the endpoint."""
        for name in {*request.headers} - _SENT_HEADERS:
            del request.headers[name]
        request.headers.update({"authorization": f"Bearer {key}"} if key else {})

    async def after(response: Any) -> None:
        """The client would read an error's body to its end, and there may be none."""
        if not response.is_success:
            if outcome := {401: "key", 403: "key", 429: "rate"}.get(response.status_code):
                raise ModelError(outcome)
            said = _complaint(await _whole(response.aiter_bytes())).replace(key or "\0", "…")
            raise ModelError("refused", " ".join(f"{response.status_code} {said}".split())[:200])

    # OpenAI's newer models refuse the older name, and other servers ignore the newer one.
    limit = "max_completion_tokens" if provider.base_url.startswith("https://api.openai.com/") else "max_tokens"
    more = {limit: question.tokens} | ({"reasoning_effort": route.effort} if route.effort else {})
    try:
        # A proxy or a redirect would take the user's words somewhere that they did not choose.
        http = openai.DefaultAsyncHttpxClient(
            trust_env=not is_local(provider.base_url),
            follow_redirects=False,
            event_hooks={"request": [before], "response": [after]},
        )
        async with (
            openai.AsyncOpenAI(
                api_key="none", base_url=provider.base_url, max_retries=0, timeout=None, http_client=http
            ) as client,
            client.chat.completions.with_streaming_response.create(
                model=route.model,
                messages=[
                    {"role": "system", "content": question.instructions},
                    {"role": "user", "content": question.data},
                ],
                extra_body=more,
            ) as response,
        ):
            return await _whole(response.iter_bytes())
    except ModelError:
        raise
    except openai.APIConnectionError as error:
        own = error.__cause__
        raise (own if isinstance(own, ModelError) else ModelError("down", provider.base_url)) from None
    except Exception as error:  # The transport's own, once the reply has begun; or an address that cannot be used.
        raise ModelError("broken", type(error).__name__) from None


async def _whole(chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > LONGEST_REPLY:
            raise ModelError("not-a-model")
    return bytes(body)


def _complaint(body: bytes) -> str:
    try:
        said = json.loads(body)
        said = said.get("error", said)
        said = said.get("message") if isinstance(said, dict) else said
    except (ValueError, AttributeError, RecursionError):
        return ""
    return said.encode(errors="replace").decode() if isinstance(said, str) else ""


def _answer(body: bytes) -> str:
    try:
        reply: Any = json.loads(body)
        choice = reply["choices"][0]
        message, was_cut = choice["message"], choice.get("finish_reason") == "length"
        text = message.get("content") or ""
        if not without_thoughts(text) and (
            was_cut or text or message.get("reasoning_content") or message.get("reasoning")
        ):
            raise ModelError("reasoning")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError("not-a-model") from None
    if was_cut:
        raise ModelError("cut")
    return str(text)
