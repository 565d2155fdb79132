import ast
import contextlib
import json

import pytest

from engramory_desktop import relay
from engramory_desktop.hosts.registry import HOST_VARIABLES, HOSTS
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.sandbox import ROOT, lines, write

PACKAGE = ROOT / "engramory_desktop"
FOLDERS = {type(host).__module__.removesuffix(".descriptor") for host in HOSTS.values()}
WORDS = {word for host in HOSTS.values() for word in (host.name, host.title, host.home_folder)} | HOST_VARIABLES
CONSTANTS = {name.upper().replace("-", "_") for name in HOSTS}


def names_a_host(node):
    if isinstance(node, ast.Constant):
        return node.value in WORDS
    if isinstance(node, ast.ImportFrom):
        modules = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        is_from_folder = any(module.startswith(tuple(FOLDERS)) for module in modules)
        return is_from_folder or any(alias.name in CONSTANTS for alias in node.names)
    return False


def test_nothing_outside_the_hosts_folder_tests_a_hosts_name_or_imports_its_code():
    outside = [path for path in PACKAGE.rglob("*.py") if not path.is_relative_to(PACKAGE / "hosts")]
    found = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in outside
        for node in ast.walk(ast.parse(path.read_bytes()))
        if names_a_host(node)
    ]
    assert outside
    assert found == []


def test_the_hook_passes_on_every_variable_that_a_descriptor_names():
    assert [name for name in HOST_VARIABLES if not relay.is_passed_on(name)] == []
    assert not relay.is_passed_on("OPENAI_API_KEY")


@pytest.mark.parametrize(
    ("host", "variable", "below"),
    [("codex", "CODEX_HOME", "memories"), ("gemini-cli", "GEMINI_CLI_HOME", ".gemini/tmp/shop/memory")],
)
@pytest.mark.parametrize("app_runs", [False, True])
def test_our_cap_does_not_apply_to_a_hosts_own_memory_in_a_moved_home(sandbox, host, variable, below, app_runs):
    moved = sandbox.root / "elsewhere"

    def is_denied(folder):
        index, text = folder / "MEMORY.md", lines(300)
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = {"command": f"*** Begin Patch\n*** Add File: {index}\n{added}*** End Patch\n"}
        tool = ("apply_patch", patch) if host == "codex" else ("write_file", {"file_path": str(index), "content": text})
        payload = json.dumps({"cwd": str(sandbox.project), "tool_name": tool[0], "tool_input": tool[1]})
        return "block" in sandbox.run("engramory-hook", host, stdin=payload, env={variable: str(moved)}).stdout

    with sandbox.running() if app_runs else contextlib.nullcontext():
        assert not is_denied(moved / below)
        assert is_denied(moved / "worktree" / ".engramory-memory")
        assert is_denied(sandbox.project)


def test_the_global_store_alone_does_not_make_dsh_count_as_installed(sandbox, service):
    def is_found():
        return next(host.found for host in Service(sandbox.env).connections.agents().hosts if host.name == "dsh")

    service.notes.save(Caller("codex", str(sandbox.project), {}), Fact("tea", "Likes tea", "user", "Green.", "global"))
    assert sandbox.global_store.is_dir()
    assert not is_found()
    write(sandbox.home / ".dsh" / "profiles" / "web" / "package.json", "{}")
    assert is_found()
