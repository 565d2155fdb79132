"""The pages that have a button in the sidebar, from top to bottom.

To add a page, write a widget that takes the `Actions` and has a `show_snapshot` method, and add a row here. The window
builds the page, its button and its shortcut from the row. The store, search and empty pages are not listed, because no
button leads to them: the window picks one of them from the store list and the search field.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from engramory_desktop.messages import Message, say
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.pages.agents import AgentsPage
from engramory_desktop.ui.pages.dream.page import DreamPage
from engramory_desktop.ui.pages.instructions import InstructionsPage
from engramory_desktop.ui.pages.review.page import ReviewPage
from engramory_desktop.ui.pages.settings import SettingsPage


class Page(Protocol):
    """What the window needs of a page, which must also be a `QWidget`."""

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Bring the page up to date. The window calls this only for the page that is open."""


class PageRow(NamedTuple):
    name: str  # What `Window.go_to` takes.
    title: Message
    icon: str  # A file in resources/icons, without `.svg`.
    shortcut: str
    build: Callable[[Actions], Page]


PAGES = (
    PageRow("review", say("Review"), "review", "Ctrl+R", ReviewPage),
    PageRow("instructions", say("Instructions"), "instructions", "Ctrl+5", InstructionsPage),
    PageRow("agents", say("Agents"), "agents", "Ctrl+3", AgentsPage),
    PageRow("dream", say("Dream"), "dream", "Ctrl+4", DreamPage),
    PageRow("settings", say("Settings"), "settings", "Ctrl+,", SettingsPage),
)
