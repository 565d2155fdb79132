"""What a conversation is given: its indexes, a companion's calendar, and the rules for keeping them."""

import threading
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.hosts.registry import CLAUDE_CODE
from engramory_desktop.recall import skill
from engramory_desktop.recall.calendar import calendar_section
from engramory_desktop.recall.context import Section, index_section, overflow, path_section, render
from engramory_desktop.recall.delivery import Offer
from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.settings.folders import HostHomes
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store import claude_memory
from engramory_desktop.store.model import Place, Store
from engramory_desktop.store.places import conversation_places, global_path

if TYPE_CHECKING:
    from engramory_desktop.store.scan import Scanner

Others = Sequence[tuple[str, str]]  # The names and texts of what else the host gives, such as dsh-engramory's index.


class Memory(NamedTuple):
    """As one caller sees it."""

    caller: Caller
    settings: Settings
    homes: HostHomes
    phrases: Phrases

    def places(self) -> list[Place]:
        caller, settings = self.caller, self.settings
        with_auto_memory = caller.host == CLAUDE_CODE or settings.share_claude_memory
        return conversation_places(settings, self.homes, caller.cwd, caller.env, with_auto_memory)

    def context(self, others: Others) -> str:
        """The owner's."""
        sections = _without_given(self._indexes(), others) + self._calendar()
        return _joined(self._companion_rules(), render(sections, self.phrases))

    def skill(self) -> str:
        if not self.settings.register_skill:
            return ""
        return skill.skill_text(
            self.settings,
            global_path(self.settings, self.homes),
            self.phrases,
            has_auto_memory=self.caller.host == CLAUDE_CODE,
            is_reader=self.caller.host in self.settings.reader_hosts,
        )

    def offer(self, is_guests: bool) -> Offer:
        """For a host with hooks, which has the skill as part of its context."""
        if is_guests:
            return Offer(self.phrases.closed, (), self.phrases, closed=True)
        return Offer(_joined(self.skill(), self._companion_rules()), self._indexes() + self._calendar(), self.phrases)

    def overflows(self) -> dict[str, str]:
        """By index, for those that are over their cap."""
        return {place.index_path: text for place in self.places() if (text := overflow(place, self.phrases))}

    def _indexes(self) -> list[Section]:
        caller, places = self.caller, self.places()
        if caller.host == CLAUDE_CODE and caller.cwd and not is_network(caller.cwd):
            own = resolve(claude_memory.auto_memory(self.homes.claude, caller.cwd, caller.env))
            places = [place for place in places if (place.real, place.index_name) != (own, claude_memory.INDEX_NAME)]
        if self.settings.inject_index:
            return [index_section(place, self.phrases) for place in places]
        # The skill of social mode names no path, so the owner's context must.
        named = (path_section(place, self.phrases)._replace(body=overflow(place, self.phrases)) for place in places)
        return [section for section in named if section.body or self.settings.social]

    def _calendar(self) -> list[Section]:
        if not self.settings.companion:
            return []
        stores = (scanned(place) for place in self.places() if not is_network(place.real))
        return [calendar_section(stores, date.today(), self.phrases)]

    def _companion_rules(self) -> str:
        return skill.companion_rules(self.phrases) if self.settings.companion else ""


def scanned(place: Place) -> Store:
    scanner, lock = _scanner(place)
    with lock:
        return scanner.scan()


@lru_cache(maxsize=16)
def _scanner(place: Place) -> "tuple[Scanner, threading.Lock]":
    """Kept, because dsh asks at every step, and a rescan reads only what changed."""
    from engramory_desktop.store.scan import Scanner  # Its parsers are slow to import.

    return Scanner(place), threading.Lock()


def _without_given(sections: list[Section], others: Others) -> list[Section]:
    texts = [text.replace("\r\n", "\n") for _, text in others]
    if any(skill.NAME in name.lower() and text.strip() for name, text in others):
        return []
    return [section for section in sections if not (section.body and any(section.body in text for text in texts))]


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
