"""Ten turns on a real host, each of which recalls another of Dream's records while the index stays the same."""

from engramory_desktop.dream.ledger import Ledger
from engramory_desktop.dream.projects import project_path
from engramory_desktop.dream.storage import RecordStorage
from tests.support.dsh_web import DshWeb
from tests.support.hosts import run_claude, run_codex, run_gemini
from tests.support.model import ScriptedModel
from tests.support.sandbox import write

BIRDS = ("Heron", "Egret", "Plover", "Osprey", "Kestrel", "Curlew", "Dunlin", "Gannet", "Petrel", "Avocet")
INDEX_LINE = "the line that never changes"
_RESUMED = {"claude-code": run_claude, "codex": run_codex, "gemini-cli": run_gemini}
TEN_TURNS = ("dsh", *_RESUMED)


def meaning(bird):
    return f"{bird} names a billing job."


def ten_turns(sandbox, host):
    """Connect the host, and return all that its model was told in the tenth request."""
    write(sandbox.global_store / "MEMORY.md", f"- {INDEX_LINE}\n")
    ledger = Ledger(RecordStorage(str(sandbox.app)))
    for bird in BIRDS:
        ledger.create(
            project_path(str(sandbox.project)), {"kind": "vocabulary", "title": bird, "content": meaning(bird)}
        )
    assert sandbox.run("engramory", "connect", host).returncode == 0
    prompts = [f"Restart {bird}." for bird in BIRDS]
    with sandbox.running():
        if host == "dsh":
            with ScriptedModel() as model, DshWeb(sandbox, model).running() as dsh:
                session = dsh.create()
                for prompt in prompts:
                    dsh.type(session, text=prompt)
                return dsh.heard(session)
        for turn, prompt in enumerate(prompts):
            model = _RESUMED[host](sandbox.env, sandbox.project, prompt=prompt, resume=turn > 0)
        return model.heard()
