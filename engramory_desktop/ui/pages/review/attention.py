"""The top of the Review page: what needs the user's attention in any store or agent.

To add a kind of item, write a function that finds such items in a snapshot, and add it to `FINDERS`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.history.losses import describe
from engramory_desktop.ui import store_actions
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import store_name, tr, translated
from engramory_desktop.ui.widgets.basics import banner, button, clear, column


class Item(NamedTuple):
    """One banner. `tone` is `over`, `warn` or `accent`. `buttons` gives what each button's text does."""

    text: str
    tone: str
    buttons: dict[str, Callable[[], object]]


def _losses(snapshot: Snapshot, actions: Actions) -> Iterator[Item]:
    for place in (store.place for store in snapshot.stores if not store.place.hidden):
        for loss in snapshot.history.of(place).losses[-1:]:  # Losses may overlap, so only the newest can be undone.
            text = f"{store_name(place)}: {translated(describe(loss))}"
            yield Item(text, "over", {tr("Undo"): partial(store_actions.undo_loss, actions, place, loss)})


# The most urgent first.
FINDERS: tuple[Callable[[Snapshot, Actions], Iterable[Item]], ...] = (_losses,)


class AttentionSection(QWidget):
    """Shows a banner for each item."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._shown: object = None
        self._banners = column()
        self.setLayout(self._banners)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        items = [item for find in FINDERS for item in find(snapshot, self._actions)]
        if (wanted := [(item.text, *item.buttons) for item in items]) == self._shown:
            return
        self._shown = wanted
        clear(self._banners)
        for item in items:
            buttons = (button(text, act) for text, act in item.buttons.items())
            self._banners.addWidget(banner(item.text, item.tone, *buttons))
        self.setVisible(bool(items))
