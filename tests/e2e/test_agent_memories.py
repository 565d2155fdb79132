"""The app finds the memory where the real programs keep it, and says rightly which lines they leave out."""

from tests.support.agent_memories import numbered
from tests.support.hosts import run_codex, run_gemini
from tests.support.sandbox import make_store, write


def test_gemini_loads_whole_the_store_that_the_app_lists_for_the_project(sandbox):
    run_gemini(sandbox.env, sandbox.project)
    (marker,) = (sandbox.home / ".gemini" / "tmp").glob("*/.project_root")
    write(make_store(marker.parent / "memory") / "MEMORY.md", numbered(600))
    (store,) = sandbox.status()["stores"]
    assert (store["kind"], store["project"]["name"], store["index"]["cutLine"]) == ("gemini-cli", "shop", None)
    assert numbered(600).strip() in run_gemini(sandbox.env, sandbox.project).heard()


def test_codex_leaves_out_the_lines_that_the_app_names(sandbox):
    text = "v1\n" + numbered(700, "摘要 🐟")
    write(sandbox.home / ".codex" / "memories" / "memory_summary.md", text)
    index = sandbox.status()["stores"][0]["index"]
    config = {"features.memories": True, "memories.generate_memories": False}
    model = run_codex(sandbox.env, sandbox.project, config=config)
    heard = next(heard for at in range(len(model.requests)) if "Memory Writing Agent" not in (heard := model.heard(at)))
    lost = [number for number, line in enumerate(text.splitlines(), 1) if line not in heard]
    assert lost == list(range(index["cutLine"], index["cutEndLine"] + 1))
