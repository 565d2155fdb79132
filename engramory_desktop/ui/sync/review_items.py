"""Finds what sync needs the user to decide, for the top of the Review page."""

import time
from collections.abc import Iterator
from functools import partial

from engramory_desktop.files.paths import shorten
from engramory_desktop.projects.matches import matches_with_waiting
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.projects import question_about
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.note_editor import edit_note
from engramory_desktop.ui.pages.review.item import Item
from engramory_desktop.ui.sync import commands
from engramory_desktop.ui.sync.wording import HELD, last_success
from engramory_desktop.ui.texts import one_line, sentences, store_name, tr, translated
from engramory_desktop.ui.user_actions import project_actions

_PATIENCE_SECONDS = 3600  # A laptop is often offline, so a failure is shown here only once it has lasted.


def held_losses(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    """Find the losses that sync holds back, unless a loss alert already stands for them."""
    places = {store.place.path: store.place for store in snapshot.stores}
    for notice in snapshot.sync.status.notices if snapshot.sync else ():
        place = places.get(notice.path)
        if notice.code in HELD and not (place and not place.hidden and snapshot.history.of(place).losses):
            name = store_name(place) if place else shorten(notice.path)
            what = tr("{name}: {trouble}", name=name, trouble=dict(notice.message.values).get("what", ""))
            buttons = {
                tr("Bring it back"): partial(commands.take_back_loss, actions, notice.path),
                tr("Remove everywhere…"): partial(commands.accept_loss, actions, notice.path),
            }
            yield Item(sentences(what, tr("Sync holds this back from your other machines.")), "over", buttons)


def questions(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    if snapshot.sync is None:
        return
    status, conflicts, erasures = snapshot.sync
    places = {store.place.real: store.place for store in snapshot.stores}
    if status.error and time.time() - (status.last_success or 0) > _PATIENCE_SECONDS:
        text = tr("Sync is failing. {why} ({when})", why=status.error, when=last_success(status))
        yield Item(text, "warn", {})
    for erasure in erasures:
        text = tr(
            "{file} was forgotten for good on {machine}, so agents no longer get it. History here still has its text.",
            file=one_line(erasure.file),
            machine=erasure.machine,
        )
        keep, erase = (partial(act, actions, erasure) for act in (commands.keep_in_history, commands.erase))
        yield Item(text, "warn", {tr("Keep in history"): keep, tr("Erase…"): erase})
    for conflict in conflicts:
        if place := places.get(conflict.real):
            text = tr(
                "{name}: {file} was changed both here and on {machine}, and now has both texts.",
                name=store_name(place),
                file=one_line(conflict.file),
                machine=one_line(conflict.machine),
            )
            dismiss = partial(commands.dismiss_conflict, actions, conflict)
            edit = partial(edit_note, actions, place, conflict.file, dismiss)
            choose = partial(commands.choose_side, actions, place, conflict)
            yield Item(text, "warn", {tr("Keep both"): dismiss, tr("Edit"): edit, tr("Choose a side…"): choose})
    for notice in (one for one in status.notices if one.code == "secret"):
        show = {tr("Show"): partial(actions.store_wanted.emit, notice.path)} if notice.path else {}
        yield Item(translated(notice.message), "warn", show)
    for match in matches_with_waiting(snapshot.projects):
        same, apart = (partial(act, actions, match) for act in (project_actions.join, project_actions.keep_apart))
        text = sentences(translated(question_about(match)), tr("It is not synced until you answer."))
        yield Item(text, "accent", {tr("Same project"): same, tr("Keep apart"): apart})
