"""How many characters connecting adds to each host's first request, with empty stores."""

import json

from tests.benchmarks.timing import Row
from tests.support.hosts import name_of, run_claude, run_codex, run_dsh, run_gemini, run_opencode, run_opencode_2

RUN = {
    "claude-code": run_claude,
    "codex": run_codex,
    "gemini-cli": run_gemini,
    "dsh": run_dsh,
    "opencode": run_opencode,
    "opencode 2": run_opencode_2,
}
MOST = {"claude-code": 4_000, "codex": 5_500, "gemini-cli": 5_500, "dsh": 5_500, "opencode": 5_500, "opencode 2": 5_500}


def size(model):
    """Count the whole request as JSON, so that the tools' schemas and the host's wrapping are included."""
    return len(json.dumps(model.requests[0], ensure_ascii=False))


def added_characters(sandbox, host):
    """Run the host disconnected and then connected. Return the difference, and the model of the connected run."""
    before = size(RUN[host](sandbox.env, sandbox.project))
    assert sandbox.run("engramory", "connect", name_of(host)).returncode == 0
    model = RUN[host](sandbox.env, sandbox.project)
    assert "memory_save" in json.dumps(model.requests[0]["tools"])
    return size(model) - before, model


def measure(sandbox):
    for host, most in MOST.items():
        sandbox.run("engramory", "disconnect", name_of(host))  # Its other version may have been measured.
        added, _ = added_characters(sandbox, host)
        yield Row(f"Rules and tool schemas in the first request of {host}", "the limit", 1, added, most, "characters")
