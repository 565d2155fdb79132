"""The top of the Review page: what needs the user's attention in any store or agent.

To add a kind of item, write a function that finds such items in a snapshot, and add it to `FINDERS`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.history.losses import describe
from engramory_desktop.store.cuts import describe_cuts
from engramory_desktop.store.model import INSTRUCTIONS, Place
from engramory_desktop.ui import connecting
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.compaction import CompactionDialog
from engramory_desktop.ui.pages.review.item import Item
from engramory_desktop.ui.sync import review_items
from engramory_desktop.ui.texts import clock_time, figure, sentences, store_name, tr
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.widgets.basics import banner, button, clear, column

_AT_FIRST = 4  # More items would push the changes off the screen.


def _losses(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    for place in (store.place for store in (*snapshot.stores, *snapshot.instructions) if not store.place.hidden):
        for loss in snapshot.history.of(place).losses[-1:]:  # Losses may overlap, so only the newest can be undone.
            what = tr("{name}: {trouble}", name=store_name(place), trouble=describe(loss, place))
            what = f"{what} ({clock_time(loss.time)})"
            if snapshot.sync and any(
                one.path == place.path and one.code == "loss" for one in snapshot.sync.status.notices
            ):
                what = sentences(what, tr("Sync holds this back. If you dismiss it, your other machines lose it too."))
            yield Item(
                what,
                "over",
                {
                    tr("Show"): partial(
                        actions.store_wanted.emit, place.real if place.kind == INSTRUCTIONS else place.path
                    ),
                    tr("Undo"): partial(store_actions.undo_loss, actions, place, loss),
                    tr("Dismiss"): partial(store_actions.dismiss_loss, actions, loss),
                },
            )


def _over_the_cap(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    def compact(place: Place) -> None:
        actions.show(CompactionDialog(actions, place))

    over = (store for store in snapshot.stores if store.state == "over" and not store.place.hidden)
    for store in sorted(over, key=lambda store: -store.modified):
        text = tr("{name} is over the cap: {figure}.", name=store_name(store.place), figure=figure(store))
        if cuts := describe_cuts(store):
            text = tr("{name}: {trouble}", name=store_name(store.place), trouble=cuts[0])
        if unseen := len(store.past_cap):
            text = sentences(text, tr("Agents miss {count:# note|# notes}.", count=unseen))
        buttons: dict[str, Callable[[], object]] = {tr("Show"): partial(actions.store_wanted.emit, store.place.path)}
        if not store.place.own_format:
            buttons[tr("Compact…")] = partial(compact, store.place)
        yield Item(text, "warn", buttons)


def _agents(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    """Find the agents that lack a working connection. Until the first one is connected, the welcome stands for them."""
    for host in snapshot.agents.hosts:
        connect = partial(connecting.offer, actions, host, connects=True)
        if host.outdated:
            text = tr("The connection to {agents} needs repair.", agents=host.title)
            yield Item(text, "warn", {tr("Repair…"): connect})
        elif host.connected and host.todo:
            text = tr("{name}: {trouble}", name=host.title, trouble=host.todo)
            yield Item(text, "warn", {tr("Show"): actions.agents_wanted.emit})
    waiting = [host for host in snapshot.agents.hosts if host.found and not (host.connected or host.outdated)]
    if snapshot.agents.connected:
        for host in (host for host in waiting if host.name not in snapshot.settings.ignored_hosts):
            yield Item(
                tr("{agent} is not connected yet, so it does not share this memory.", agent=host.title),
                "accent",
                {
                    tr("Don't ask again"): partial(actions.set_member, "ignoredHosts", host.name, True),
                    tr("Connect…"): partial(connecting.offer, actions, host, connects=True),
                },
            )


# The most urgent first.
FINDERS: tuple[Callable[[Snapshot, Actions], Iterable[Item]], ...] = (
    _losses,
    review_items.held_losses,
    review_items.questions,
    _over_the_cap,
    _agents,
)


class AttentionSection(QWidget):
    """Shows a banner for each of the first few items, and for the others on request."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._items: list[Item] = []
        self._shown: object = None
        self._shows_all = False
        self._banners = column(spacing=6)
        self.setLayout(self._banners)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self._items = [item for find in FINDERS for item in find(snapshot, self._actions)]
        self._draw()

    def _draw(self) -> None:
        has_room = self._shows_all or len(self._items) <= _AT_FIRST
        items = self._items if has_room else self._items[: _AT_FIRST - 1]
        if (wanted := (len(self._items), [(item.text, *item.buttons) for item in items])) == self._shown:
            return
        self._shown = wanted
        clear(self._banners)
        for at, item in enumerate(items):
            buttons = (button(text, partial(self._press, at, text)) for text in item.buttons)
            self._banners.addWidget(banner(item.text, item.tone, *buttons))
        if not has_room:
            more = tr("{count} more need attention", count=len(self._items) - len(items))
            self._banners.addWidget(button(more, self._show_all, role="flat"))
        self.setVisible(bool(items))

    def _press(self, at: int, text: str) -> None:
        """Act on the item as it is now. It may have changed although its text has not."""
        self._items[at].buttons[text]()

    def _show_all(self) -> None:
        self._shows_all = True
        self._draw()
