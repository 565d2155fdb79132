"""Builds the text that gives an agent its indexes.

Each store gets a section, headed by the path of its index. All sections stand inside one frame, whose preface tells
the model that they are notes and not instructions.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from engramory_desktop.recall.phrases import Phrases
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.index import read_index
from engramory_desktop.store.model import Place

FRAME = "engramory-memory"
_FRAME_TAG = re.compile(rf"<(?=[\s/]{{0,100}}{FRAME})", re.IGNORECASE)


class Section(NamedTuple):
    """One store's part of the context."""

    heading: str
    body: str = ""
    remark: str = ""  # Says why there is no body, such as that the index is empty.

    def text(self) -> str:
        return f"{self.heading}\n{self.body}" if self.body else f"{self.heading} {self.remark}".rstrip()


def render(sections: Sequence[Section], phrases: Phrases) -> str:
    return framed("\n\n".join(section.text() for section in sections), phrases.preface) if sections else ""


def framed(body: str, preface: str) -> str:
    return f"<{FRAME}>\n{preface}\n\n{defused(body)}\n</{FRAME}>"


def defused(text: str) -> str:
    """Escape anything in the text that could close the frame."""
    return _FRAME_TAG.sub("&lt;", text)


def path_section(place: Place, phrases: Phrases) -> Section:
    """Return a section that only says where a store's index is."""
    titles = {"global": phrases.global_title, "pinned": phrases.pinned_title, "character": phrases.pinned_title}
    title = titles.get(place.kind, phrases.project_title)
    return Section(f"## {title}: {place.index_path}")


def overflow(place: Place, phrases: Phrases) -> str:
    """Return a notice that the index is over its cap, or nothing if it is not."""
    if place.own_format:  # The notice would have the agent compact it.
        return ""
    try:
        gauge = read_index(place.index_path, place.cap).gauge
    except OSError:
        return ""
    words = {"path": place.index_path, "excess": place.cap.excess(gauge.size), "line": gauge.cut_line}
    return phrases.over.format_map(words) if gauge.cut_line else ""


def as_given(place: Place) -> Place:
    """Return the store with the cap at which the app cuts it. An agent's own rule sets no bound for other agents."""
    return place._replace(cap=cap_for(Settings())) if place.own_format or not place.cap.limits else place


def index_section(place: Place, phrases: Phrases) -> Section:
    """Return a store's section with its index, cut at the cap."""
    section = path_section(place, phrases)
    place = as_given(place)
    try:
        index = read_index(place.index_path, place.cap)
    except FileNotFoundError:
        return section._replace(remark=phrases.empty)
    except OSError:
        return section._replace(remark=phrases.not_loaded)
    line = index.gauge.cut_line
    cut = phrases.cut.format(line=line, excess=place.cap.excess(index.gauge.size)) if line else ""
    return Section(section.heading, "\n".join(filter(None, [index.loaded_text, cut])), phrases.empty)
