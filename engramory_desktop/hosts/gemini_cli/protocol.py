"""Describes how Gemini CLI calls the hook."""

from engramory_desktop.hosts.gemini_cli.tools import read_call
from engramory_desktop.hosts.hooks import Moment, Payload, Protocol
from engramory_desktop.recall.phrases import PHRASES

_EVENTS: dict[str, Moment] = {
    "SessionStart": "start",  # Also on resuming, when Gemini CLI drops what hooks had added.
    "BeforeAgent": "prompt",
    "BeforeTool": "before tool",
    "AfterTool": "after tool",
    "AfterAgent": "turn end",
    "SessionEnd": "other",
    "Notification": "other",
}
_SUMMARY_MARKS = ("<state_snapshot>", "Got it. Thanks for the additional context!")


def _moment(payload: Payload) -> Moment | None:
    event = payload.get("hook_event_name") or ("BeforeTool" if "tool_name" in payload else "")
    if event == "PreCompress":  # An automatic one is sent before every step, even if nothing is compressed.
        return "lost" if payload.get("trigger") == "manual" else "other"
    if event == "AfterTool" and payload.get("tool_name") == "run_shell_command":
        return "after shell"
    if event == "BeforeModel":
        return "lost" if _was_compressed(payload.get("llm_request")) else "other"
    return _EVENTS.get(event) if isinstance(event, str) else None


def _was_compressed(request: object) -> bool:
    """Say whether a request to the model begins with a summary and no longer holds the memory."""
    messages = request.get("messages") if isinstance(request, dict) else None
    texts = (
        [str(message.get("content")) for message in messages if isinstance(message, dict)]
        if isinstance(messages, list)
        else []
    )
    has_summary = any(mark in text for text in texts[:4] for mark in _SUMMARY_MARKS)
    return has_summary and not any(said.preface in text for text in texts for said in PHRASES.values())


def _human_part(prompt: str) -> str:
    """Return a prompt without the hooks' context that Gemini CLI puts before it.

    Angle brackets within that context are escaped, so the first closing tag is its end.
    """
    while prompt.startswith("<hook_context>"):
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return prompt


PROTOCOL = Protocol(
    read_call, _moment, context_limit=1_000_000, notice_before_tool=False, human_part=_human_part, prompts_on_stop=True
)
