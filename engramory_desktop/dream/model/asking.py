"""Asks a model one question over an OpenAI-compatible endpoint, and returns its answer.

The request is made with asyncio although the caller just waits for it. That way it can be dropped at any point, when
the user cancels or the time is up, even while a server sends its reply one byte at a time.
"""

import importlib
import json
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from engramory_desktop import __version__
from engramory_desktop.dream.model.replies import without_thoughts
from engramory_desktop.dream.outcomes import ModelError
from engramory_desktop.files.reading import MIB
from engramory_desktop.settings.dream import Provider, Route

LONGEST_REPLY = MIB
_CANCEL_CHECK_SECONDS = 0.1
_OUTCOME_OF_STATUS = {401: "key", 403: "key", 429: "rate"}


class Question(NamedTuple):
    instructions: str  # The system message.
    data: str  # The user message.
    tokens: int  # The most that the model may spend on its answer.


def is_local(base_url: str) -> bool:
    """Say whether the address is on this computer."""
    import ipaddress

    try:
        host = urlsplit(base_url).hostname or ""
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def ask(provider: Provider, route: Route, key: str | None, question: Question, is_cancelled: Callable[[], bool]) -> str:
    """Send the question and return the text of the answer. A failure raises ModelError, which never holds the key."""
    import asyncio  # Imported late: with TLS it takes 3 MB, and many people never choose a model.

    if provider.api_key_env and not key:
        raise ModelError("no-variable", provider.api_key_env)
    if key and not (key.isascii() and key.isprintable()):  # The HTTP library would quote such a key in its error.
        raise ModelError("key")
    importlib.import_module("httpx2")  # Loaded now, so that loading does not count towards the model's time limit.
    if is_cancelled():  # The user may have cancelled just now, or while the keyring asked for its password.
        raise ModelError("cancelled")

    async def wait_for_reply() -> bytes:
        request = asyncio.ensure_future(_request(provider, route, key, question))
        deadline = asyncio.get_running_loop().time() + provider.timeout_seconds
        while True:
            await asyncio.wait([request], timeout=_CANCEL_CHECK_SECONDS)
            if request.done():
                return request.result()
            if is_cancelled():
                raise ModelError("cancelled")
            if asyncio.get_running_loop().time() > deadline:
                raise ModelError("slow", str(provider.timeout_seconds))

    return _answer(asyncio.run(wait_for_reply()))


async def _request(provider: Provider, route: Route, key: str | None, question: Question) -> bytes:
    """Make the one POST, and return the body of a successful reply."""
    import httpx2

    url = provider.base_url.removesuffix("/") + "/chat/completions"
    body = _request_body(provider, route, question)
    headers = {"accept": "application/json", "user-agent": f"engramory-desktop/{__version__}"}
    if key:
        headers["authorization"] = f"Bearer {key}"
    try:
        # A redirect, or a proxy in front of a local model, would take the user's words to a place they did not choose.
        client = httpx2.AsyncClient(trust_env=not is_local(provider.base_url), follow_redirects=False, timeout=None)
    except (ValueError, httpx2.InvalidURL):  # The error is not passed on, as it may quote the proxy's password.
        raise ModelError("proxy") from None
    except OSError:  # The file of certificates that the environment names cannot be read.
        raise ModelError("down", provider.base_url) from None

    has_replied = False
    try:
        async with client, client.stream("POST", url, json=body, headers=headers) as response:
            has_replied = True
            if response.status_code in _OUTCOME_OF_STATUS:
                raise ModelError(_OUTCOME_OF_STATUS[response.status_code])
            reply = await _read_limited(response.aiter_bytes())
    except ModelError:
        raise
    except Exception as error:  # The layers below the client, such as TLS and SOCKS, raise errors of their own types.
        if has_replied:
            raise ModelError("broken", type(error).__name__) from None
        raise ModelError("down", provider.base_url) from None
    if not response.is_success:
        reason = _error_message(reply)
        if key:
            reason = reason.replace(key, "…")
        raise ModelError("refused", " ".join(f"{response.status_code} {reason}".split())[:200])
    return reply


def _request_body(provider: Provider, route: Route, question: Question) -> dict[str, object]:
    # OpenAI's newer models refuse the older name of the token limit, and other servers ignore the newer one.
    limit = "max_completion_tokens" if provider.base_url.startswith("https://api.openai.com/") else "max_tokens"
    messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.data}]
    body: dict[str, object] = {"model": route.model, "messages": messages, limit: question.tokens}
    if route.effort:
        body["reasoning_effort"] = route.effort
    return body


async def _read_limited(chunks: AsyncIterator[bytes]) -> bytes:
    """Read a reply to its end, and give up on one that is longer than any model would send."""
    body = bytearray()
    async for chunk in chunks:
        body += chunk
        if len(body) > LONGEST_REPLY:
            raise ModelError("not-a-model")
    return bytes(body)


def _error_message(body: bytes) -> str:
    """Return the reason that a provider gave in an error reply, or an empty text."""
    try:
        said = json.loads(body)
        said = said.get("error", said)
        said = said.get("message") if isinstance(said, dict) else said
    except (ValueError, AttributeError, RecursionError):
        return ""
    return said.encode(errors="replace").decode() if isinstance(said, str) else ""


def _answer(body: bytes) -> str:
    """Return the model's text from a reply. Raises ModelError if it was cut off, or holds only reasoning."""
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
