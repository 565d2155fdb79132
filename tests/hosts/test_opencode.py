import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.opencode.descriptor import OPENCODE
from engramory_desktop.hosts.registry import host_homes, read_call
from tests.support.sandbox import lines, tree, write

PLUGIN = "plugins/engramory-desktop.js"
texts = st.text('ab \t\r\n“"\\n$&', max_size=12)


def edited(key, file, old, new, every=False):
    arguments = {key: "MEMORY.md", "oldString": old, "newString": new, "replaceAll": every}
    (one,) = read_call("opencode", "edit", arguments).writes
    return one.edit(file)


@pytest.mark.parametrize(
    ("variables", "home"),
    [
        ({}, "home/.config/opencode"),
        ({"XDG_CONFIG_HOME": "xdg"}, "xdg/opencode"),
        ({"XDG_CONFIG_HOME": "xdg", "OPENCODE_CONFIG_DIR": "own"}, "own"),
    ],
)
def test_connect_makes_one_file_where_opencode_looks_and_disconnect_leaves_nothing(sandbox, variables, home):
    env = {name: str(sandbox.root / folder) for name, folder in variables.items()}
    assert sandbox.run("engramory", "connect", "opencode", env=env).returncode == 0
    assert [*tree(sandbox.root / home)] == [sandbox.root / home / PLUGIN]
    assert sandbox.run("engramory", "disconnect", "opencode", env=env).returncode == 0
    assert not (sandbox.root / home).exists()


def test_another_plugin_of_the_same_name_is_left_alone(sandbox):
    file = write(sandbox.home / ".config/opencode" / PLUGIN, "export default {}\n")
    done = sandbox.run("engramory", "connect", "opencode")
    assert (done.returncode != 0, "another plugin" in done.stderr) == (True, True)
    sandbox.run("engramory", "disconnect", "opencode")
    assert file.read_text() == "export default {}\n"


def test_an_edited_plugin_needs_repair_but_other_line_endings_do_not(sandbox, service):
    def needs_repair():
        return next(host.outdated for host in service.connections.agents().hosts if host.name == "opencode")

    service.connections.carry_out(service.connections.plan("opencode", connects=True))
    file = sandbox.home / ".config/opencode" / PLUGIN
    write(file, "\ufeff" + file.read_text().replace("\n", "\r\n"))
    assert not needs_repair()
    write(file, file.read_bytes().replace(b'"write", ', b""))
    assert needs_repair()


@pytest.mark.parametrize("key", ["filePath", "path"])
def test_the_hook_denies_a_loose_edit_that_overfills_the_index(sandbox, key):
    index = write(sandbox.project / ".engramory-memory/MEMORY.md", lines(199) + "- last  \n")
    edit = {key: str(index), "oldString": "- entry 198 \n- last", "newString": lines(3).rstrip()}
    payload = {"hook_event_name": "PreToolUse", "cwd": str(sandbox.project), "tool_name": "edit", "tool_input": edit}
    reply = sandbox.run("engramory-hook", "opencode", stdin=json.dumps(payload)).stdout
    assert "201 lines > 200" in json.loads(reply)["reason"]


@pytest.mark.parametrize("key", ["filePath", "path"])
@given(file=texts, old=texts, new=texts, every=st.booleans())
def test_any_edit_is_predicted_and_an_exact_one_replaces_its_text(key, file, old, new, every):
    result = edited(key, file, old, new, every)
    is_exact = old and old != new and 0 <= file.find(old) == file.rfind(old)
    if is_exact and not {"\r", "$"} & {*file, *old, *new}:
        assert result.text() == file.replace(old, new)


@given(
    st.lists(st.sampled_from(["*** Add File: a", "*** Update File: a", "*** Move to: b", "@@", "+x", "-x", "", "\0"]))
)
def test_any_patch_names_every_file_that_it_would_write(body):
    patch = {"patchText": "\n".join(["*** Begin Patch", *body, "*** End Patch"])}
    for tool in ("apply_patch", "patch"):
        call = read_call("opencode", tool, patch)
        assert call.needs_path
        assert {one.path for one in call.writes} == {*call.paths} <= {"a", "b"}


@pytest.mark.parametrize("key", ["filePath", "path"])
def test_a_vast_replacement_is_measured_unbuilt_and_a_hopeless_search_ends(key):
    assert edited(key, "a\n" * 20_000, "a", "x" * 1_000_000, every=True).length() == 20_000 * 1_000_001
    assert edited(key, "a\n" * 50_000, "a\n" * 20_000 + "b", "x") is None


@given(st.text('a "\\\n', max_size=10).filter(lambda text: " " in text))
def test_a_prompt_is_taken_out_of_the_quotes_that_the_run_command_adds(typed):
    assert OPENCODE.protocol().human_part('"' + typed.replace('"', '\\"') + '"') == typed


@pytest.mark.parametrize("typed", ['"tea" or "coffee"', '"tea"', "tea, please", '"'])
def test_other_quotes_stay(typed):
    assert OPENCODE.protocol().human_part(typed) == typed


@pytest.mark.parametrize(
    ("logged", "names"), [("", ["CLAUDE.md"]), ("2.2.5 1.19.5", ["CLAUDE.md"]), ("1.19.5 2.2.5", [])]
)
def test_the_version_that_ran_last_decides_what_is_loaded(sandbox, logged, names):
    write(sandbox.project / "CLAUDE.md", "Be brief.\n")
    log = "".join(f"level=INFO version={version} channel=latest\n" for version in logged.split())
    write(sandbox.home / ".local/share/opencode/log/opencode.log", log)
    loading = OPENCODE.loading(host_homes(sandbox.env), str(sandbox.project), sandbox.env)
    assert [file.path for file in loading.loaded()] == [str(sandbox.project / name) for name in names]
