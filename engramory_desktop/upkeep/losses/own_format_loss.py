"""Decides whether a run of changes lost memory in a store that has an agent's own format.

Such an agent rewrites its files as a routine, so each file is judged only by the part of its old text that the format
says is at stake. A loaded file is the agent's whole memory, so harm to one is enough. Git excuses nothing here, because
these agents commit their folders by themselves, whatever they hold.
"""

from collections.abc import Callable, Sequence

from engramory_desktop.db.losses import Rule
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.other_formats.own_format import OwnFormat, Rewrite, entries_of
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.surviving_text import REWORDED, SAME_TEXT, Texts, passages, surviving_share
from engramory_desktop.upkeep.history.writes import RecordedWrite, by_file, is_repair
from engramory_desktop.upkeep.losses.note_damage import from_fullest, is_gutted, is_on_subject, text_length

_Runs = dict[str, list[RecordedWrite]]
_FEWEST_ENTRIES = 3  # Removing or replacing fewer entries than this is how an agent corrects itself.
_FEWEST_SENTENCES = 4  # A text with fewer may be replaced by one on another subject.
_TRACE = 1 / 6  # The share of its terms that even a free retelling of an entry keeps.


def own_format_loss(
    writes: Sequence[RecordedWrite],
    nearby: Sequence[RecordedWrite],
    draft: Draft,
    read: Callable[[str], bytes | None],
    many: int,
) -> tuple[Rule, int, _Runs] | None:
    """Return the kind of loss, how many files it concerns, and the writes to reverse.

    Deleting files that are not loaded counts only from `many` on.
    """
    own, around = draft.place.own_format, by_file(nearby)
    assert own is not None
    runs = {file: from_fullest(run) for file, run in by_file(writes).items() if any(one.before for one in run)}
    gone = {file: run for file, run in runs.items() if run[-1].after is None and read(file) is None}
    if gone and not draft.notes and len(gone) > 1:
        return "store" if draft.store.identity is None else "notes", len(gone), gone
    changed, hurt = frozenset(write.file for write in writes), {}
    for file, writes_to_it in runs.items():
        run = _from_the_harm(writes_to_it, own, changed) if own.separator else writes_to_it
        old = run[0].before or b""
        rewrites = [Rewrite(file, old, new, changed) for new in {run[-1].after, read(file)}]
        is_harmed = all(_is_harm(rewrite, own) for rewrite in rewrites)
        if is_harmed and not is_repair(run[0], around.get(file, ()), read(file)):
            hurt[file] = run
    if hurt:  # The text may have moved to another file, or have been split between that and its old one.
        elsewhere = (
            run[-1].after if file[0] == "/" else read(file) for file, run in around.items() if file not in hurt
        )
        texts = Texts(filter(None, [*elsewhere, *(read(file) for file in hurt)]))
        hurt = {file: run for file, run in hurt.items() if texts.share_of(run[0].before or b"") < SAME_TEXT}
    deleted = hurt.keys() & gone.keys()
    loaded = {draft.place.index_name, *(file for file, _ in own.caps), *own.essential}
    if len(deleted) >= many or deleted & loaded:
        return "notes", len(deleted), gone | hurt
    spoiled = {file: run for file, run in hurt.items() if file not in deleted}
    return ("note", len(spoiled), spoiled) if spoiled else None


def _from_the_harm(run: list[RecordedWrite], own: OwnFormat, changed: frozenset[str]) -> list[RecordedWrite]:
    """Leave out the agent's own corrections before a write that did harm by itself, so that Undo keeps them."""
    for at, write in enumerate(run):
        if _is_harm(Rewrite(write.file, write.before or b"", write.after, changed), own):
            began_earlier = _is_harm(Rewrite(write.file, run[0].before or b"", write.before, changed), own)
            return run if began_earlier else run[at:]
    return run


def _is_harm(rewrite: Rewrite, own: OwnFormat) -> bool:
    old, new = own.at_stake(rewrite) if own.at_stake else rewrite.old, rewrite.new
    if not passages(old):
        return False
    if new is None:
        return True
    if own.separator:
        return _has_lost_entries(entries_of(as_text(old), own.separator), new)
    if surviving_share(old, new) >= SAME_TEXT:  # However much shorter it is, it was only repeating itself.
        return False
    kept = text_length(new) / max(text_length(old), 1)
    if own.is_reworded:
        return kept < 1 / 5 and is_gutted(rewrite.file, old, new)
    if is_gutted(rewrite.file, old, new):
        return True
    if len(passages(old)) < _FEWEST_SENTENCES:
        return False
    is_cut_short = kept < 1 / 2 and set(new.splitlines()) <= set(old.splitlines())
    return is_cut_short or (surviving_share(old, new) < REWORDED and not is_on_subject(rewrite.file, old, new))


def _has_lost_entries(entries: list[str], new: bytes) -> bool:
    """Tell whether nearly all entries went without a trace. Merging them to make room keeps their words."""
    texts = Texts([new])
    lost = [entry for entry in entries if texts.share_of(entry.encode()) < _TRACE]
    if not passages(new):
        return len(lost) > 1
    return len(lost) >= _FEWEST_ENTRIES and 3 * len(lost) > 2 * len(entries)
