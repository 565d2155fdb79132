"""Making room in an index without losing anything. Only the draft changes."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple, get_args

from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.store.model import Index
from engramory_desktop.upkeep.compaction.archiving import archive_coldest, fold_moments
from engramory_desktop.upkeep.compaction.shortening import shorten
from engramory_desktop.upkeep.compaction.tidying import tidy
from engramory_desktop.upkeep.draft import Draft

StepName = Literal["tidy", "shorten", "fold", "archive", "archive-personal"]
STEP_NAMES: tuple[StepName, ...] = get_args(StepName)
_MOST_ROUNDS = 6


class Step(NamedTuple):
    name: StepName
    ticked: bool
    summary: Message
    count: int  # type: ignore[assignment]


class Compaction(NamedTuple):
    steps: tuple[Step, ...]  # Those that did something, and the unticked ones that would.
    before: Index
    after: Index


def plan_compaction(draft: Draft, chosen: Mapping[StepName, bool], today: date | None = None) -> Compaction:
    """A step that `chosen` does not name is ticked, except for the one that archives user and feedback notes."""
    if draft.index().is_wide():
        name = draft.place.index_name
        raise UserError(say("{index} is not UTF-8, so agents may misread it. Save it as UTF-8.", index=name))
    today, before, counts = today or date.today(), _gauge(draft), Counter[StepName]()
    ticked = {name: chosen.get(name, name != "archive-personal") for name in STEP_NAMES}
    # A step can leave work for an earlier one, such as the head of a table whose rows all went. That work is done
    # before any personal note is touched.
    for names in (STEP_NAMES[:-1], STEP_NAMES):
        for _ in range(_MOST_ROUNDS):
            index = draft.index().data()
            for name in names:
                if _gauge(draft).state != "ok" and (ticked[name] or not counts[name]):
                    counts[name] += _take(name, draft if ticked[name] else _copy(draft), today)
            if draft.index().data() == index:
                break
    steps = (Step(name, ticked[name], _summary(name, counts[name]), counts[name]) for name in STEP_NAMES)
    return Compaction(tuple(step for step in steps if step.count), before, _gauge(draft))


def _take(name: StepName, draft: Draft, today: date) -> int:
    match name:
        case "tidy":
            return tidy(draft)
        case "shorten":
            return shorten(draft, today)
        case "fold":
            return fold_moments(draft)
        case "archive" | "archive-personal":
            return archive_coldest(draft, personal=name == "archive-personal")


def _summary(name: StepName, count: int) -> Message:
    return {
        "tidy": say("Drop repeated and blank lines, and archive dead pointers: {count}", count=count),
        "shorten": say("Move long lines' text and prose into notes: {count}", count=count),
        "fold": say("Fold moments into the archive, by month: {count}", count=count),
        "archive": say("Archive the coldest notes: {count}", count=count),
        "archive-personal": say("Archive the coldest user and feedback notes: {count}", count=count),
    }[name]


def _gauge(draft: Draft) -> Index:
    data, cap = draft.index().data(), draft.place.cap
    size = cap.measure(data)
    return Index(cap.level(size), size, cap.cut_line(data), draft.store.gauge.modified)


def _copy(draft: Draft) -> Draft:
    copy = Draft(draft.store, draft.is_chinese())
    copy.notes = dict(draft.notes)
    for edit in draft.edits():
        if edit.after != edit.before:
            copy.write(edit.file, edit.after)
    return copy
