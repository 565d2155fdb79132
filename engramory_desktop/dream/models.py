"""One question to a model on an OpenAI-compatible endpoint. This is the only place where the app uses the network."""

import asyncio
import json
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from engramory_desktop.dream.outcomes import ModelError
from engramory_desktop.dream.replies import without_thoughts
from engramory_desktop.files.reading import MIB
from engramory_desktop.settings.dream import Provider, Route

LONGEST_REPLY = MIB
_LOOK_SECONDS = 0.1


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
    if provider.api_key_env and not key:
        raise ModelError("no-variable", provider.api_key_env)
    if key and not (key.isascii() and key.isprintable()):  # The HTTP library would quote it in its complaint.
        raise ModelError("key")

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

    # OpenAI's newer models refuse the older name, and other servers ignore the newer one.
    limit = "max_completion_tokens" if provider.base_url.startswith("https://api.openai.com/") else "max_tokens"
    more = {limit: question.tokens} | ({"reasoning_effort": route.effort} if route.effort else {})
    try:
        # A proxy or a redirect would take the user's words somewhere that they did not choose.
        http = openai.DefaultAsyncHttpxClient(trust_env=not is_local(provider.base_url), follow_redirects=False)
        # Given no key, the client would send OPENAI_API_KEY to this endpoint.
        async with openai.AsyncOpenAI(
            api_key=key or "none", base_url=provider.base_url, max_retries=0, timeout=None, http_client=http
        ) as client:
            client.organization = client.project = None
            async with client.chat.completions.with_streaming_response.create(
                model=route.model,
                messages=[
                    {"role": "system", "content": question.instructions},
                    {"role": "user", "content": question.data},
                ],
                extra_body=more,
            ) as response:
                body = bytearray()
                async for chunk in response.iter_bytes():
                    if len(body := body + chunk) > LONGEST_REPLY:
                        raise ModelError("not-a-model")
                return bytes(body)
    except openai.APIStatusError as error:
        said = error.body.get("message") if isinstance(error.body, dict) else None
        detail = f"{error.status_code} {said if isinstance(said, str) else ''}".replace(key or "\0", "…")[:200].strip()
        outcome = {401: "key", 403: "key", 429: "rate"}.get(error.status_code)
        raise (ModelError(outcome) if outcome else ModelError("refused", detail)) from None
    except ModelError:
        raise
    except openai.APIConnectionError:
        raise ModelError("down", provider.base_url) from None
    except Exception as error:  # The transport's own, once the reply has begun; or an address that cannot be used.
        raise ModelError("broken", type(error).__name__) from None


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
