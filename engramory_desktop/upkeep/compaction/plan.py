"""Plans how to make room in an index without losing any text. Only the draft is changed.

The steps are tried from the mildest to the most drastic, and each does only as much as the goal still needs. They
first bring down the number of lines and then the size, because removing a line also saves its bytes. In the other
order, pointers would be shortened for room that archiving was about to free anyway.
"""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple, get_args

from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.store.cap import Cap
from engramory_desktop.store.listing import is_archived
from engramory_desktop.store.model import Index, Store
from engramory_desktop.store.note_types import UNTYPED
from engramory_desktop.upkeep.archive_lists import indexed_by
from engramory_desktop.upkeep.compaction.archiving import add_outside_sections, archive_coldest, fold_moments
from engramory_desktop.upkeep.compaction.prose import move_prose
from engramory_desktop.upkeep.compaction.shortening import Shortening
from engramory_desktop.upkeep.compaction.size_goal import SizeGoal
from engramory_desktop.upkeep.compaction.tidying import tidy
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.relinking import readable
from engramory_desktop.upkeep.index_text import pointer_to
from engramory_desktop.upkeep.outline import Outline, append_readably

StepName = Literal["tidy", "shorten", "fold", "archive", "archive-personal"]
STEP_NAMES: tuple[StepName, ...] = get_args(StepName)
_MOST_ROUNDS = 6


class Step(NamedTuple):
    """One kind of work in a compaction, with how many lines or notes it concerns and whether it is chosen."""

    name: StepName
    ticked: bool
    summary: Message
    count: int  # type: ignore[assignment]


class Compaction(NamedTuple):
    """The plan of a compaction: its steps, and the index's size before and after them."""

    steps: tuple[Step, ...]  # Those that did something, and the unticked ones that would.
    before: Index
    after: Index

    @property
    def shortfall(self) -> Message | None:
        """Why the index stays above its warning level, if it does."""
        if self.after.state == "ok":
            return None
        left_out = [step.name for step in self.steps if not step.ticked]
        if left_out and left_out[0] != "archive-personal":
            return say("Without the steps that were left out, the index stays above its warning level.")
        return why_stuck(can_archive_personal=bool(left_out))


def why_stuck(*, can_archive_personal: bool) -> Message:
    """Explain what is left in an index that the usual steps cannot make smaller."""
    if can_archive_personal:
        return say("Only protected notes remain. They are archived only if you choose that.")
    return say(
        "Only protected notes and lines that cannot be moved remain. To make room, edit the index or merge notes."
    )


def plan_compaction(draft: Draft, chosen: Mapping[StepName, bool], today: date | None = None) -> Compaction:
    """Compact the draft's index, unless it is below its warning level already.

    A step that `chosen` does not name is ticked, except for the one that archives user and feedback notes.
    """
    if draft.index().is_wide():
        name = draft.place.index_name
        raise UserError(say("{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=name))
    today, before, counts = today or date.today(), _gauge(draft), Counter[StepName]()
    if before.state == "ok":
        return Compaction((), before, before)
    ticked = {name: chosen.get(name, name != "archive-personal") for name in STEP_NAMES}
    # One step can leave work for an earlier one, so the steps are repeated until the index stops changing.
    for _ in range(_MOST_ROUNDS):
        index = draft.index().data()
        for goal in _goals(draft.place.cap):
            for name in STEP_NAMES:
                if goal.missed(draft.index()) and (ticked[name] or not counts[name]):
                    counts[name] += _take(name, draft if ticked[name] else _copy(draft), goal, today)
                if name == "archive" and ticked["shorten"] and _needs_harsh_cuts(draft, goal):
                    counts["shorten"] += Shortening(draft, goal, harsh=True).apply()
        _keep_indexed(draft)
        if draft.index().data() == index:
            break
    after = _gauge(draft)
    if after.state == "ok" and not ticked["archive-personal"]:
        del counts["archive-personal"]  # Extra room is no reason to suggest it.
    steps = (Step(name, ticked[name], _summary(name, counts[name]), counts[name]) for name in STEP_NAMES)
    return Compaction(tuple(step for step in steps if step.count), before, after)


def first_useful_step(store: Store) -> StepName | None:
    """Return the mildest step that would change this store's index, or None if compacting would do nothing.

    Whatever advises to compact asks here first. It is quicker than a whole plan, as it stops at the first change.
    """
    if store.gauge.state not in ("warn", "over"):
        return None
    draft = Draft(store)
    try:
        if draft.index().is_wide():
            return None
        goals = [goal for goal in _goals(store.place.cap) if goal.missed(draft.index())]
        for name in STEP_NAMES:
            if any(_take(name, draft, goal, date.today()) for goal in goals):
                return name
            if name == "archive" and any(
                Shortening(draft, goal, harsh=True).apply() for goal in goals if _needs_harsh_cuts(draft, goal)
            ):
                return "shorten"
    except UserError:
        pass
    return None


def _keep_indexed(draft: Draft) -> None:
    """Give a pointer to each note that was indexed, and to which nothing leads any more.

    That happens to a note that the index only named, as in `see auth.md`, when the line with its name has moved.
    """
    notes, linked = [*draft.notes.values()], Outline(draft).files
    unlinked = [note for note in notes if note.indexed and not is_archived(note.file) and note.file not in linked]
    if not unlinked:
        return
    index, chinese = draft.index(), draft.is_chinese()
    reached = indexed_by(index, lambda file: readable(draft, file), notes, draft.place)
    lost = [note for note in unlinked if note.file not in reached]
    for kind in dict.fromkeys(note.type for note in lost):
        lines = [pointer_to(note) for note in lost if note.type == kind]
        if kind == UNTYPED:  # Under a heading, it would take that heading's type.
            add_outside_sections(index, lines)
        else:
            append_readably(index, lines, kind, chinese)
    draft.write_index(index)


def _goals(cap: Cap) -> tuple[SizeGoal, SizeGoal]:
    return SizeGoal(cap, ("lines",)), SizeGoal(cap, ("bytes", "characters"))


def _needs_harsh_cuts(draft: Draft, goal: SizeGoal) -> bool:
    """Tell whether the index is still too large. Harsh cuts are not made merely to gain room for more saves."""
    size = _gauge(draft).size
    return not goal.counts_lines and any(one.level(size) != "ok" for one in goal.cap.limits if one.unit in goal.units)


def _take(name: StepName, draft: Draft, goal: SizeGoal, today: date) -> int:
    """Carry out one step on the draft, and return how many lines or notes it changed."""
    match name:
        case "tidy":
            return tidy(draft, goal)
        case "shorten":
            return _move_text(draft, goal, today)
        case "fold":
            return fold_moments(draft, goal)
        case "archive" | "archive-personal":
            return archive_coldest(draft, goal, personal=name == "archive-personal")


def _move_text(draft: Draft, goal: SizeGoal, today: date) -> int:
    """Shorten pointers if that is enough. Otherwise move prose first, so that fewer pointers need shortening."""
    shortening, passages = Shortening(draft, goal), 0
    if not shortening.is_enough() and (passages := move_prose(draft, goal, today)):
        shortening = Shortening(draft, goal)
    return passages + shortening.apply()


def _summary(name: StepName, count: int) -> Message:
    return {
        "tidy": say("Remove {count:# repeated, dead or spare line|# repeated, dead or spare lines}", count=count),
        "shorten": say(
            "Move the text of {count:# long line or passage|# long lines or passages} into notes", count=count
        ),
        "fold": say("Fold {count:# moment|# moments} into the archive, by month", count=count),
        "archive": say("Archive the {count:note|# notes} unused the longest", count=count),
        "archive-personal": say(
            "Archive the {count:user or feedback note|# user and feedback notes} unused the longest", count=count
        ),
    }[name]


def _gauge(draft: Draft) -> Index:
    data, cap = draft.index().data(), draft.place.cap
    size = cap.measure(data)
    return Index(cap.level(size), size, cap.cut_line(data), draft.store.gauge.modified)


def _copy(draft: Draft) -> Draft:
    """Return a draft on which an unticked step can be tried, to count what it would do."""
    copy = Draft(draft.store, draft.is_chinese())
    copy.notes, copy.last_used = dict(draft.notes), draft.last_used
    for edit in draft.edits():
        if edit.after != edit.before:
            copy.write(edit.file, edit.after)
    return copy
