from engramory_desktop.upkeep.compaction.destinations import destinations
from tests.support.sandbox import note, write


def test_the_notes_that_are_said_to_move_are_those_that_then_do(sandbox, service):
    names = [f"n{number}" for number in range(30)]
    for name in names:
        write(sandbox.global_store / f"{name}.md", note(name, "project"))
    write(sandbox.global_store / "MEMORY.md", "".join(f"- [{name}]({name}.md)\n" for name in names))
    sandbox.configure(maxLines=20)
    draft, _ = service.upkeep.plan_compaction(service.place_named(str(sandbox.global_store)), {})
    ((what, moving),) = destinations(draft)
    service.history.apply(draft, "compact")
    gone = {name for name in names if not (sandbox.global_store / f"{name}.md").exists()}
    assert set(moving) == gone != set()
    assert str(what).startswith(f"{len(gone)} notes move to archive/.")
