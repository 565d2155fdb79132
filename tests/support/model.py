"""A scripted model on loopback that speaks the Messages API, which dsh and Claude Code both use."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """Answers each request with the next `(tool, arguments)` of the script, then with plain text."""

    def __init__(self, script=()):
        self.script = list(script)
        self.requests = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for kind, fields in model.events(body):
                    self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def events(self, body):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
        if body.get("tools"):  # A request without tools asks for a title.
            self.requests.append(body)
            if self.script:
                tool, arguments = self.script.pop(0)
                block = {"type": "tool_use", "id": f"toolu_{len(self.requests)}", "name": tool, "input": {}}
                delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use"
        message = {"id": f"msg_{len(self.requests)}", "type": "message", "role": "assistant", "content": []}
        usage = {"input_tokens": 1, "output_tokens": 0}
        yield "message_start", {"message": {**message, "model": body.get("model"), "usage": usage}}
        yield "content_block_start", {"index": 0, "content_block": block}
        yield "content_block_delta", {"index": 0, "delta": delta}
        yield "content_block_stop", {"index": 0}
        yield "message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}}
        yield "message_stop", {}

    def heard(self):
        """All the text of the last request."""
        last = self.requests[-1]
        return "\n".join(strings([last.get("system"), last["messages"]]))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
