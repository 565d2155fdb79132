"""A scripted model on loopback. It speaks the APIs of all the hosts, and tells them apart by the path."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel:
    """Answers each request with the next `(tool, arguments)` of the script, then with plain text."""

    def __init__(self, script=(), tokens_used=1):
        self.script = list(script)
        self.tokens_used = tokens_used  # A large number makes a host compact its conversation.
        self.requests = []
        self.sessions = []  # For each request, the conversation that dsh says it belongs to.
        self.script_for = None  # The one conversation that the script is for.
        self.on_request = lambda: None
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                content_type, reply = model.answer(self.path, body, self.headers["x-deepseek-harness-session-id"])
                self.send_response(200)
                self.send_header("content-type", content_type)
                self.end_headers()
                self.wfile.write(reply.encode())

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

    def answer(self, path, body, session=None):
        step = None
        if body.get("tools") and "count" not in path:  # A request without tools asks for a title or a summary.
            self.requests.append(body)
            self.sessions.append(session)
            self.on_request()
            step = self.script.pop(0) if self.script and self.script_for in (None, session) else None
        number = len(self.requests)
        if "/models/" in path:
            reply = json.dumps(_gemini(step, self.tokens_used))
            return ("text/event-stream", f"data: {reply}\n\n") if "stream" in path else ("application/json", reply)
        if "/chat/completions" in path:
            chunks = [*map(json.dumps, _chat_completion(step, self.tokens_used, body)), "[DONE]"]
            return "text/event-stream", "".join(f"data: {chunk}\n\n" for chunk in chunks)
        events = (_responses if "/responses" in path else _messages)(step, number, self.tokens_used, body)
        stream = (f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n" for kind, fields in events)
        return "text/event-stream", "".join(stream)

    def heard(self, request=-1):
        """All the text of one request's conversation."""
        keys = ("system", "messages", "instructions", "input", "systemInstruction", "contents")
        return "\n".join(strings([self.requests[request].get(key) for key in keys]))


def _messages(step, number, tokens, body):
    block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}, "end_turn"
    if step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step[0], "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    message = {"id": f"msg_{id(body)}_{number}", "type": "message", "role": "assistant", "content": []}
    usage = {"input_tokens": tokens, "output_tokens": 0}
    yield "message_start", {"message": {**message, "model": body.get("model"), "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}}
    yield "message_stop", {}


def _responses(step, number, tokens, _):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if step and isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": step[0], "input": step[1]}
    elif step:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield "response.created", {"response": {"id": f"resp_{number}"}}
    yield "response.output_item.done", {"item": item}
    yield "response.completed", {"response": {"id": f"resp_{number}", "usage": usage}}


def _chat_completion(step, tokens, body):
    wants_summary = "## Objective" in str(body["messages"][-1])  # OpenCode 2 rejects one without its headings.
    delta, finish = {"role": "assistant", "content": "## Objective\n- Go on." if wants_summary else "Done."}, "stop"
    if step:  # A list of steps is made at once.
        functions = (
            {"name": name, "arguments": json.dumps(given)}
            for name, given in (step if isinstance(step, list) else [step])
        )
        calls = [
            {"index": at, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
            for at, function in enumerate(functions)
        ]
        delta, finish = {"role": "assistant", "tool_calls": calls}, "tool_calls"
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    yield {"choices": [{"index": 0, "delta": delta}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage}


def _gemini(step, tokens):
    part = {"functionCall": {"name": step[0], "args": step[1]}} if step else {"text": "Done."}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": tokens}, "totalTokens": 1}


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
