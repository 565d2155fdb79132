"""One trial of Dream against a real model: `python -m tests.real_model BASE_URL MODEL`.

It proves the protocol, not the quality: a small model may learn nothing. It fails if a call gets no model's answer, if
a cursor stays behind, or if a stored quote was never said.
"""

import json
import sys
import tempfile
import time

from engramory_desktop.dream.outcomes import describe, latest_runs
from engramory_desktop.service.facade import Service
from tests.support.sandbox import Sandbox, wait_for, write

PATIENCE = 300
MESSAGES = (
    'When I say "Heron" I mean the billing service.',
    "I prefer tabs to spaces.",
    "We decided to use PostgreSQL for the orders.",
    "我们说的“小蓝”是指测试环境。",
    "What time is it in Lisbon?",
)
# So that there is something to merge, whatever the model learns.
ALIKE = ("Releases go out on Tuesdays.", "Every release is made on a Tuesday.")
ANSWERED = {"learned", "nothing", "unbacked", "proposed", "noop", "malformed", "cut", "reasoning"}


def observe(sandbox, dreaming, session, text):
    caller = {"host": "dsh", "cwd": str(sandbox.project), "sessionId": session}
    before, start = len(latest_runs(dreaming.storage)), time.monotonic()
    sandbox.call("session.message", **caller, text=text, seq=1)
    sandbox.call("session.turnEnd", **caller)
    wait_for(lambda: len(latest_runs(dreaming.storage)) > before, PATIENCE + 10)
    run = latest_runs(dreaming.storage)[0]
    print(
        f"{text}\n    {time.monotonic() - start:.0f} s, {run.outcome}: {describe(run.outcome, run.detail)}", flush=True
    )
    assert run.outcome in ANSWERED
    assert dreaming.inbox.cursor(session) == 1


def show_records(sandbox):
    for record in json.loads(sandbox.run("engramory", "records", "list", "--json").stdout)["records"]:
        quotes = [one["excerpt"] for one in record["evidence"]]
        print(f"Stored {record['kind']}: {record['title']}: {record['content']} {quotes}")
        assert all(any(quote in message for message in MESSAGES) for quote in quotes)
        asked = sandbox.call("context.get", host="dsh", cwd=str(sandbox.project), text=record["context"]["key"])
        print(f"    Recalled by its key: {bool(asked['recall'])}")


def preview(sandbox, dreaming):
    for seq, text in enumerate(ALIKE):
        evidence = [{"sessionId": "trial-0", "seq": seq, "kind": "manual", "excerpt": text}]
        given = {"title": "Release day", "content": text, "kind": "project-fact", "evidence": evidence}
        sandbox.call("records.create", sessionId="trial-0", **given)
    done = sandbox.run("engramory", "dream", "preview", timeout=PATIENCE + 30)
    run = latest_runs(dreaming.storage)[0]
    print(f"{done.stdout}{done.stderr}    {run.outcome}: {describe(run.outcome, run.detail)}")
    assert run.purpose == "dream"
    assert run.outcome in ANSWERED


def main(base_url, model):
    with tempfile.TemporaryDirectory(prefix="ed") as root:
        sandbox = Sandbox(root)
        write(
            sandbox.settings,
            f"[providers.trial]\nbaseUrl = {json.dumps(base_url)}\ntimeoutSeconds = {PATIENCE}\n"
            f'[dream]\ndefaultModel = {{ provider = "trial", model = {json.dumps(model)} }}\n',
        )
        dreaming = Service(sandbox.env).dreaming
        with sandbox.running():
            for number, text in enumerate(MESSAGES):
                observe(sandbox, dreaming, f"trial-{number}", text)
            show_records(sandbox)
            preview(sandbox, dreaming)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
