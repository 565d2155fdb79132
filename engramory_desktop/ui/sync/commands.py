"""What the user can do about sync in the window. Each command runs in the background, and loads sync if need be."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from engramory_desktop.db.forgotten import Erasure
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.model import Place
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.conflict import ConflictDialog
from engramory_desktop.ui.dialogs.message_boxes import question_box
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.user_actions import store_actions

if TYPE_CHECKING:
    from engramory_desktop.service.sync.conflicts import Sides
    from engramory_desktop.service.sync.syncing import Sync
    from engramory_desktop.sync.reports import Conflict


def offer_setup(actions: Actions) -> None:
    from engramory_desktop.ui.sync.setup_dialog import open_setup

    open_setup(actions)


def switch_off(actions: Actions) -> None:
    text = tr("Switch sync off?\n\nYour stores and the repository stay as they are.")
    _ask(actions, text, tr("Switch off"), lambda sync: sync.switch_off())


def start_afresh(actions: Actions, then: Callable[[], object]) -> None:
    from engramory_desktop.service.sync.syncing import WHAT_AFRESH_DOES

    text = f"{tr('Erase the earlier versions from git? This cannot be undone.')}\n\n{translated(WHAT_AFRESH_DOES)}"
    _ask(actions, text, tr("Start afresh"), lambda sync: sync.start_afresh(), then)


def accept_loss(actions: Actions, path: str) -> None:
    text = tr("Remove it on your other machines too?\n\nEach of them keeps it in its history.")
    _ask(actions, text, tr("Remove everywhere"), partial(_decide_loss, path, accepts=True))


def take_back_loss(actions: Actions, path: str) -> None:
    _do(actions, partial(_decide_loss, path, accepts=False))


def erase(actions: Actions, erasure: Erasure) -> None:
    text = tr("Erase {file} from history on this computer? This cannot be undone.", file=one_line(erasure.file))
    _ask(actions, text, tr("Erase"), lambda sync: sync.answer(erasure, erases=True))


def keep_in_history(actions: Actions, erasure: Erasure) -> None:
    _do(actions, lambda sync: sync.answer(erasure, erases=False))


def dismiss_conflict(actions: Actions, conflict: "Conflict") -> None:
    _do(actions, lambda sync: sync.dismiss_conflict(conflict))


def choose_side(actions: Actions, place: Place, conflict: "Conflict") -> None:
    """Show a note as each machine had it, and keep the side that the user picks."""
    from engramory_desktop.service.sync.conflicts import keep_side

    service = actions.service

    def keep(sides: "Sides", keeps_ours: bool) -> int | None:
        change = keep_side(service.upkeep, place, conflict.file, sides, keeps_ours)
        service.sync.dismiss_conflict(conflict)
        return change

    def ask(sides: "Sides") -> None:
        dialog, text = (
            ConflictDialog(conflict.file, (as_text(sides.ours), as_text(sides.theirs))),
            tr("The side that you did not keep is in archive/retired/."),
        )
        dialog.picked.connect(
            lambda fix: store_actions.change_store(actions, place, lambda: keep(sides, fix == "keep-original"), text)
        )
        actions.show(dialog)

    actions.in_background(lambda: service.sync.sides_of(place, conflict), tr("Not opened"), ask)


def _decide_loss(path: str, sync: "Sync", *, accepts: bool) -> None:
    (sync.accept_loss if accepts else sync.take_back_loss)(path)
    sync.run()


def _ask(
    actions: Actions, text: str, yes: str, job: Callable[["Sync"], object], then: Callable[[], object] | None = None
) -> None:
    actions.show(question_box(text, yes, tr("Cancel"), lambda: _do(actions, job, then)))


def _do(actions: Actions, job: Callable[["Sync"], object], then: Callable[[], object] | None = None) -> None:
    def work() -> None:
        try:
            job(actions.service.sync)
        finally:
            actions.changed.emit()

    actions.in_background(work, tr("Not changed"), lambda _: then and then())
