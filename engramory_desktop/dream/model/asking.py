"""Asks an OpenAI-compatible endpoint for one answer of a model, or for the list of its models.

The request is made with asyncio although the caller just waits for it. That way it can be dropped at any point, when
the user cancels or the time is up, even while a server sends its reply one byte at a time.
"""

import importlib
import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from engramory_desktop import __version__
from engramory_desktop.dream.model.replies import without_thoughts
from engramory_desktop.dream.model.vendors import model_options
from engramory_desktop.dream.outcomes import ModelError
from engramory_desktop.files.reading import MIB
from engramory_desktop.settings.dream import Provider, Route

LONGEST_REPLY = MIB
_CANCEL_CHECK_SECONDS = 0.1
_OUTCOME_OF_STATUS = {401: "key", 403: "key", 429: "rate"}
_MOST_MODELS = 2_000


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
    messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.data}]
    body = {"messages": messages, **model_options(provider, route, question.tokens)}
    return _answer(_exchange(provider, key, "chat/completions", body, is_cancelled))


def list_models(provider: Provider, key: str | None) -> list[str]:
    """Return the names of the endpoint's models, without those that it says it will retire. Raises ModelError."""
    reply = _exchange(provider, key, "models", None, lambda: False)
    try:
        listed = json.loads(reply)["data"] or []  # Ollama gives null while it has no model.
        names = [model["id"] for model in listed[:_MOST_MODELS] if not model.get("shutdown_date")]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError("not-a-model") from None
    return [name for name in names if isinstance(name, str) and name.isprintable()]


def _exchange(provider: Provider, key: str | None, path: str, body: object, is_cancelled: Callable[[], bool]) -> bytes:
    """Make one request within the provider's time limit, and return the body of a successful reply."""
    import asyncio  # Imported late: with TLS it takes 3 MB, and many people never choose a model.

    if provider.api_key_env and not key:
        raise ModelError("no-variable", provider.api_key_env)
    if key and not (key.isascii() and key.isprintable()):  # The HTTP library would quote such a key in its error.
        raise ModelError("key")
    importlib.import_module("httpx2")  # Loaded now, so that loading does not count towards the model's time limit.
    if is_cancelled():  # The user may have cancelled just now, or while the keyring asked for its password.
        raise ModelError("cancelled")

    async def wait_for_reply() -> bytes:
        request = asyncio.ensure_future(_request(provider, key, path, body))
        deadline = asyncio.get_running_loop().time() + provider.timeout_seconds
        while True:
            await asyncio.wait([request], timeout=_CANCEL_CHECK_SECONDS)
            if request.done():
                return request.result()
            if is_cancelled():
                raise ModelError("cancelled")
            if asyncio.get_running_loop().time() > deadline:
                raise ModelError("slow", str(provider.timeout_seconds))

    return asyncio.run(wait_for_reply())


async def _request(provider: Provider, key: str | None, path: str, body: object) -> bytes:
    """POST the body, or GET if there is none, and return the body of a successful reply."""
    import ssl

    import httpx2

    method, url = "GET" if body is None else "POST", f"{provider.base_url.removesuffix('/')}/{path}"
    headers = {"accept": "application/json", "user-agent": f"engramory-desktop/{__version__}"}
    if key:
        headers["authorization"] = f"Bearer {key}"
    is_remote = not is_local(provider.base_url)
    # Loading certificates is slow, and plain HTTP to this computer needs none. It gets a context that trusts nobody.
    verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http://") and not is_remote else True
    try:
        # A redirect, or a proxy in front of a local model, would take the user's words to a place they did not choose.
        client = httpx2.AsyncClient(verify=verify, trust_env=is_remote, follow_redirects=False, timeout=None)
    except (ValueError, httpx2.InvalidURL):  # The error is not passed on, as it may quote the proxy's password.
        raise ModelError("proxy") from None
    except OSError:  # The file of certificates that the environment names cannot be read.
        raise ModelError("down", provider.base_url) from None

    has_replied = False
    try:
        async with client, client.stream(method, url, json=body, headers=headers) as response:
            has_replied = True
            status, wait = response.status_code, _seconds_to_wait(response.headers.get("retry-after", ""))
            if status in _OUTCOME_OF_STATUS:
                raise ModelError(_OUTCOME_OF_STATUS[status], retry_after=wait)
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
        outcome = "busy" if status >= 500 or status == 408 else "refused"
        raise ModelError(outcome, " ".join(f"{status} {reason}".split())[:200], retry_after=wait)
    return reply


def _seconds_to_wait(retry_after: str) -> float:
    """Read a `Retry-After` header, which holds either seconds or a date. One that holds neither asks for no wait."""
    from email.utils import parsedate_to_datetime

    try:
        if retry_after.replace(".", "", 1).isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0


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
