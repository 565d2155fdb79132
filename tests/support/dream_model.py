"""A scripted OpenAI-compatible model on loopback, for Dream."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support.sandbox import wait_for


class Raw(NamedTuple):
    """A reply as it goes over the wire."""

    body: object
    status: int = 200
    ending: str = "whole"  # Or "cut", or "endless".
    headers: tuple = ()


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def data(self):
        """What Dream gave the model to work on."""
        return json.loads(self.body["messages"][-1]["content"])

    @property
    def texts(self):
        return [message["text"] for message in self.data["messages"]]


def completion(content, finish="stop", **more):
    return Raw({"choices": [{"message": {"role": "assistant", "content": content, **more}, "finish_reason": finish}]})


def item(key, *quotes, seq=1, **more):
    """An observer's item. A quote is a text, or a pair of a seq and a text."""
    cited = [quote if isinstance(quote, tuple) else (seq, quote) for quote in quotes]
    evidence = [{"seq": number, "quote": quote} for number, quote in cited]
    return {"kind": "vocabulary", "title": key, "content": cited[0][1], "key": key, "evidence": evidence, **more}


def noting(key):
    """A reply that quotes whole each message which holds `key`."""

    def reply(request):
        said = request.data.get("messages", ())
        return {"items": [item(key, one["text"], seq=one["seq"]) for one in said if key in one["text"]]}

    return reply


def merging(*records, **more):
    ids = [record["id"] for record in records]
    return {"proposals": [{"title": "Merged", "content": "Both.", "kind": records[0]["kind"], "sourceIds": ids} | more]}


class DreamModel:
    """Answers with the next of `script`, then with `default`.

    A reply is the model's text, a value to give as JSON, a `Raw`, or a function from the request to one of those.
    """

    def __init__(self, *script):
        self.script = list(script)
        self.default = {"items": [], "proposals": []}
        self.requests = []
        self.models, self.listings = [{"id": "small"}], []
        self.flooded = 0  # Bytes of endless replies that the client took.
        self._released = threading.Event()
        self._released.set()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                with contextlib.suppress(OSError, ValueError):  # The client has given up.
                    model._answer(self)

            def do_GET(self):
                model.listings.append((self.path, self.headers.get("authorization")))
                body = json.dumps({"data": model.models}).encode()
                self.send_response(200)
                self.send_header("content-length", len(body))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def hold(self):
        """Requests are recorded, and not answered until `release`."""
        self._released.clear()

    def release(self):
        self._released.set()

    def wait_for_request(self, count=1):
        wait_for(lambda: len(self.requests) >= count, 60)
        return self.requests[count - 1]

    def settings(self, provider=None, **dream):
        """For `Sandbox.configure`. A value of None leaves its key out."""
        values = {f"providers.local.{key}": value for key, value in {"baseUrl": self.url, **(provider or {})}.items()}
        for key, value in {"defaultModel": {"provider": "local", "model": "small"}, **dream}.items():
            parts = {f".{name}": part for name, part in value.items()} if isinstance(value, dict) else {"": value}
            values |= {f"dream.{key}{name}": part for name, part in parts.items() if part is not None}
        return values

    def _answer(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Request(http.path, headers, json.loads(http.rfile.read(int(headers["content-length"]))))
        reply = self.script.pop(0) if self.script else self.default
        self.requests.append(request)
        self._released.wait()
        reply = reply(request) if callable(reply) else reply
        if not isinstance(reply, Raw):
            reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        http.send_response(reply.status)
        length = [] if reply.ending == "endless" else [("content-length", len(body))]
        for name, value in [("content-type", "application/json"), *length, *reply.headers]:
            http.send_header(name, value)
        http.end_headers()
        http.wfile.write(body[: len(body) // 2] if reply.ending == "cut" else body)
        while reply.ending == "endless":
            if self.flooded > 2**28:  # Spares the memory of a client that would never stop.
                return
            self.flooded += http.wfile.write(b" " * 65_536)
