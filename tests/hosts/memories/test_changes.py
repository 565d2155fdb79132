"""What the app writes, and does not write, in an agent's own format, and which changes there raise an alert."""

import shutil
import subprocess

import pytest

from engramory_desktop.messages import UserError
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.agent_memories import FACTS, codex, entries, gemini, hermes, numbered, openclaw, prose
from tests.support.sandbox import lines, make_store, tree, write

OWN_FORMATS = [codex, openclaw, hermes]
OTHERS = ["Bikes go in the shed.", "Piano lessons moved to Tuesday.", "The boiler was serviced.", "Oat milk only."]
PROMOTED = "\n## Promoted From Short-Term Memory (2026-03-01)\n"


def change(folder, files):
    for file, text in files.items():
        (folder / file).unlink() if text is None else write(folder / file, text)


def losses_after(service, folder, files):
    place = service.place_named(str(folder))
    service.upkeep.look_for_losses(place)
    change(folder, files)
    service.upkeep.look_for_losses(place)
    return place, service.upkeep.open_losses(place)


@pytest.mark.parametrize("make", OWN_FORMATS)
def test_no_command_changes_it(sandbox, make):
    folder = make(sandbox)
    write(folder / "MEMORY.md", numbered(2_000))
    make_store(sandbox.project / ".engramory-memory")
    before = tree(sandbox.home)
    for command in (
        ["doctor", folder, "--fix"],
        ["compact", folder, "--apply"],
        ["forget", folder, "MEMORY.md", "--yes"],
        ["move", folder, sandbox.project],
    ):
        assert "format of its own" in sandbox.run("engramory", *command).stderr, command
    assert tree(sandbox.home) == before


@pytest.mark.parametrize("make", OWN_FORMATS)
@pytest.mark.parametrize("setting", ["globalStore", "indexPath"])
def test_no_tool_changes_it_even_if_a_setting_points_there(sandbox, service, make, setting):
    folder = make(sandbox)
    sandbox.configure(**{setting: folder / "MEMORY.md" if setting == "indexPath" else folder})
    before, caller = tree(folder), Caller("dsh", str(sandbox.project), {})
    for tool in (
        lambda: service.notes.save(caller, Fact("tea", "Likes tea", "user", "Green.")),
        lambda: service.notes.compact(caller, ""),
        lambda: service.notes.forget(caller, "MEMORY.md"),
    ):
        with pytest.raises(UserError, match="format of its own"):
            tool()
    assert tree(folder) == before


@pytest.mark.parametrize("make", [gemini, *OWN_FORMATS])
@pytest.mark.parametrize("setting", [None, "stores", "indexPath"])
def test_the_guard_does_not_apply_our_cap(sandbox, check, make, setting):
    index = make(sandbox) / "MEMORY.md"
    sandbox.configure(**{"stores": {"stores": [index.parent]}, "indexPath": {"indexPath": index}}.get(setting, {}))
    assert check("write", file_path=index, content=lines(300))[:2] == (None, None)


def test_a_reader_may_write_its_own_memory_and_other_work_in_a_workspace(sandbox, check):
    sandbox.configure(readerHosts=["gemini-cli", "codex"])
    own, workspace, summary = gemini(sandbox), openclaw(sandbox), codex(sandbox) / "memory_summary.md"
    paths = own / "MEMORY.md", workspace / "shop" / "README.md", workspace / "USER.md", summary
    refusals = [check("write_file", "gemini-cli", file_path=path, content="New.")[0] for path in paths]
    assert [bool(refusal) for refusal in refusals] == [False, False, True, True]
    patch = f"*** Begin Patch\n*** Add File: {summary}\n+New.\n*** End Patch\n"
    assert check("apply_patch", "codex", command=patch)[0] is None


@pytest.mark.parametrize(
    ("make", "files"),
    [
        (codex, {"memory_summary.md": prose(OTHERS), "MEMORY.md": prose(OTHERS)}),
        (codex, {"raw_memories.md": "None.", **{f"rollout_summaries/thread-{at}.md": None for at in range(8)}}),
        (codex, {"raw_memories.md": "None.", "memory_summary.md": "No lasting facts are known yet.\n"}),
        (openclaw, {"MEMORY.md": prose([*FACTS[:1:-1], "Staging comes before any production deploy.", *OTHERS])}),
        (openclaw, {"MEMORY.md": prose(FACTS[:1]), "memory/2026-03-02.md": prose(FACTS[1:])}),
        (openclaw, {"memory/2026-03-01.md": None, "SOUL.md": ""}),
        (hermes, {"MEMORY.md": entries([*FACTS[3:], "Invoices: monthly."])}),
        (
            hermes,
            {
                "MEMORY.md": entries(
                    ["Cat Miso; sister Ana (chemistry, Porto).", "Deploys: staging. Backups: midnight."]
                )
            },
        ),
        (hermes, {"USER.md": "Call her Beatriz."}),
    ],
)
def test_routine_rewriting_raises_no_alert(sandbox, service, make, files):
    place, losses = losses_after(service, make(sandbox), files)
    assert losses == []
    assert len(service.history.changes(place)) == 2


def test_openclaws_dreaming_may_drop_what_it_added(sandbox, service):
    folder = openclaw(sandbox)
    change(folder, {"MEMORY.md": prose() + PROMOTED + numbered(300), "memory/dreaming/deep/day.md": numbered(50)})
    dreamt = {"MEMORY.md": prose() + PROMOTED + "- Oat milk only.\n", "memory/dreaming/deep/day.md": "Nothing.\n"}
    assert losses_after(service, folder, dreamt)[1] == []


@pytest.mark.parametrize(
    ("make", "file", "text", "warning"),
    [
        (codex, "memory_summary.md", "", "Codex rewrites"),
        (codex, "MEMORY.md", None, "Codex rewrites"),
        (codex, "MEMORY.md", "# Memory\n", "Codex rewrites"),
        (openclaw, "MEMORY.md", prose(FACTS[:2]), "OpenClaw may leave out"),
        (openclaw, "USER.md", None, "OpenClaw may leave out"),
        (openclaw, "memory/2026-03-01.md", "", "OpenClaw may leave out"),
        (hermes, "MEMORY.md", FACTS[0], "Hermes reads"),
        (hermes, "MEMORY.md", b"\0" * 400, "Hermes reads"),
        (hermes, "USER.md", "", "Hermes reads"),
    ],
)
def test_a_loss_raises_an_alert_and_undo_brings_back_the_same_bytes(sandbox, service, make, file, text, warning):
    folder = make(sandbox)
    before = tree(folder)
    assert len(losses_after(service, folder, {file: text})[1]) == 1
    assert warning in sandbox.run("engramory", "restore", folder, "--loss").stdout
    assert tree(folder) == before


@pytest.mark.parametrize("make", [gemini, codex, hermes])
def test_a_deleted_folder_stays_listed_and_comes_back(sandbox, make):
    folder = make(sandbox)
    before = {path: data for path, data in tree(folder).items() if path.suffix == ".md"}
    sandbox.run("engramory", "history", folder)
    shutil.rmtree(folder)
    assert [store.get("lost") for store in sandbox.status()["stores"]] == [True]
    sandbox.run("engramory", "restore", folder, "--loss")
    assert tree(folder) == before


def test_a_loss_that_the_agent_committed_is_still_one(sandbox, service):
    folder = openclaw(sandbox)

    def commit():
        for command in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@b", "commit", "-qm", "."],
        ):
            subprocess.run(["git", *command], cwd=folder, check=True)

    commit()
    place = losses_after(service, folder, {})[0]
    change(folder, {"MEMORY.md": ""})
    commit()
    service.upkeep.look_for_losses(place)
    assert len(service.upkeep.open_losses(place)) == 1


def test_undoing_an_overwrite_keeps_the_new_text_in_the_agents_layout(sandbox, service):
    for folder, form in ((hermes(sandbox), entries), (openclaw(sandbox), prose)):
        place, _ = losses_after(service, folder, {"MEMORY.md": form(OTHERS)})
        service.upkeep.undo_open_losses(place)
        assert (folder / "MEMORY.md").read_text("utf-8") == form(FACTS + OTHERS)


def test_undoing_one_change_to_entries_keeps_later_ones(sandbox, service):
    folder = hermes(sandbox)
    place, _ = losses_after(service, folder, {"MEMORY.md": entries([*FACTS[:-1], OTHERS[0]])})
    change(folder, {"MEMORY.md": entries([*FACTS[1:-1], *OTHERS[:2]])})
    service.upkeep.revert(place, service.history.changes(place)[0].id)
    assert (folder / "MEMORY.md").read_text("utf-8") == entries([*FACTS[1:], OTHERS[1]])


def test_restoring_a_workspace_touches_only_its_memory(sandbox, service):
    folder = openclaw(sandbox)
    place, _ = losses_after(service, folder, {"MEMORY.md": prose(OTHERS), "SOUL.md": "New.", "shop/new.md": "New."})
    expected = tree(folder) | {folder / "MEMORY.md": prose().encode()}
    service.upkeep.restore(place, service.history.changes(place)[0].id)
    assert tree(folder) == expected


def test_a_link_or_an_unknown_layout_is_not_even_restored(sandbox, service):
    later = codex(sandbox, sandbox.home / ".codex" / "memories_v2")
    workspace = openclaw(sandbox)
    places = [losses_after(service, folder, {"MEMORY.md": None})[0] for folder in (later, workspace)]
    (workspace / "MEMORY.md").symlink_to("SOUL.md")
    before = tree(sandbox.home)
    for place in places:
        with pytest.raises(UserError):
            service.upkeep.restore(place, service.history.changes(place)[0].id, "MEMORY.md")
    assert tree(sandbox.home) == before


@pytest.mark.parametrize("wiped", ["", OTHERS[0], None])
def test_undoing_a_loss_leaves_out_what_the_agent_removed_just_before(sandbox, service, wiped):
    folder = hermes(sandbox)
    assert losses_after(service, folder, {"MEMORY.md": entries(FACTS[2:])})[1] == []
    place, (loss,) = losses_after(service, folder, {"MEMORY.md": wiped})
    service.upkeep.undo_loss(place, loss)
    assert (folder / "MEMORY.md").read_text("utf-8") == entries([*FACTS[2:], *filter(None, [wiped])])


def test_entries_that_went_a_few_at_a_time_all_come_back(sandbox, service):
    folder = hermes(sandbox)
    for gone in (2, 4, 6, 8):
        place, _ = losses_after(service, folder, {"MEMORY.md": entries(FACTS[gone:])})
    service.upkeep.undo_open_losses(place)
    assert (folder / "MEMORY.md").read_text("utf-8") == entries()
