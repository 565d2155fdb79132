"""Examines a store in an agent's own format. Nothing that is found there has a fix, since the app must not write."""

from collections.abc import Iterator

from engramory_desktop.store.cuts import describe_cut
from engramory_desktop.store.model import Store
from engramory_desktop.store.other_formats.own_format import OwnFormat
from engramory_desktop.upkeep.doctor.finding import Finding


def own_format_findings(store: Store, own: OwnFormat, links: tuple[str, ...]) -> Iterator[Finding]:
    for loaded in store.loaded:
        if cut := describe_cut(loaded, own.agent):
            yield Finding("over-cap", "problem", loaded.file, cut, loaded.gauge.cut_line)
    for note in store.notes:
        if note.problem:
            yield Finding("link" if note.file in links else "unreadable", "problem", note.file, note.problem)
