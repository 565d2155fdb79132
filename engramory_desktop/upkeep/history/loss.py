"""Whether a run of changes lost memory. Each rule looks at what others wrote, and at whether it is still missing."""

import posixpath
import re
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from engramory_desktop.db.losses import Rule
from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import UserError
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.listing import CONFLICT_COPY
from engramory_desktop.store.model import Note
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.archive_lists import reachable
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.in_git import as_in_git
from engramory_desktop.upkeep.index_text import IndexText

MANY_NOTES = 5
_MOVED_SHARE = 0.7  # Of a text's words, since an agent rewords what it moves.
_MOST_VERSIONS = 200
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class Write(NamedTuple):
    change: int
    file: str
    before: bytes | None
    after: bytes | None


class Damage(NamedTuple):
    rule: Rule
    number: int
    files: dict[str, list[Write]]  # What Undo reverses: each file's writes, from the one that hurt.


def find_damage(writes: Sequence[Write], nearby: Sequence[Write], draft: Draft) -> Damage | None:
    """`writes` are judged; `nearby` are any from around that time to which text may have moved. Oldest first."""
    index_name, by_file = draft.place.index_name, dict[str, list[Write]]()
    for write in writes:
        if not CONFLICT_COPY.search(write.file):
            by_file.setdefault(write.file, []).append(write)
    now = {file: _current(draft, file) for file in by_file}
    by_file = {file: run for file, run in by_file.items() if any(write.before for write in run)}
    hurt = {file: run for file, found in by_file.items() if file != index_name and (run := _shrunk(found, now[file]))}
    suspects = {
        file: (hurt.get(file, run), now[file]) for file, run in by_file.items() if file in hurt or file == index_name
    }
    excused = as_in_git(draft.place.real, {file: (_largest(run), data) for file, (run, data) in suspects.items()})
    excused |= _renamed({file: run for file, run in hurt.items() if now[file] is None}, nearby)
    hurt = {file: run for file, run in hurt.items() if file not in excused}
    arrived = _Arrivals(nearby, {*hurt, index_name})
    written = {one.file: one.change for one in nearby if one.file in hurt and one.change < hurt[one.file][0].change}
    lost = {file for file, run in hurt.items() if not _has_moved(run[0].before or b"", written.get(file, 0), arrived)}
    index_run = [] if index_name in excused else by_file.get(index_name, [])
    index = _IndexDamage(index_run[-_MOST_VERSIONS:], hurt, lost, arrived, draft)
    gone = sum(now[file] is None for file in lost)
    rules: tuple[tuple[Rule, int, object], ...] = (
        ("store", gone, draft.store.identity is None and (gone or index.has_collapsed)),
        ("notes", gone, gone >= MANY_NOTES),
        ("index", 1, index.has_collapsed),
        ("note", len(lost) - gone, len(lost) > gone),
        ("pointers", len(index.dropped), index.dropped),
    )
    files = hurt | ({index_name: index.run} if index.run else {})
    return next((Damage(rule, number, files) for rule, number, applies in rules if applies), None)


class _IndexDamage:
    def __init__(
        self, writes: list[Write], hurt: dict[str, list[Write]], lost: set[str], arrived: "_Arrivals", draft: Draft
    ) -> None:
        self.dropped: set[str] = set()  # Notes that are there, and that no pointer leads to any more.
        self.has_collapsed = False
        self.run: list[Write] = []
        if not writes:
            return
        current = IndexText(_current(draft, draft.place.index_name) or b"")
        known = [*draft.notes.values(), *(_ghost(file, run) for file, run in hurt.items() if file not in draft.notes)]
        reached = reachable(current, lambda file: _current(draft, file), [*draft.notes.values()], draft.place)
        kept, worst = {line.strip() for line in current.lines}, 0
        pointers = lru_cache(2)(lambda data: IndexText(data or b"").pointers())  # One write's end is the next's start.
        size_now = max(len(writes[-1].after or b""), len(current.data()))
        for at, write in enumerate(writes):
            pointed = [*resolved(pointers(write.before), known, draft.place)]
            still = {file for _, file in resolved(pointers(write.after), known, draft.place)}
            vanished = {file for _, file in pointed} - still - reached
            self.dropped |= vanished & draft.notes.keys()
            weight = len({file for _, file in pointed if file not in reached and (file in draft.notes or file in hurt)})
            size = len(write.before or b"")
            if 2 * size_now < size:
                old = IndexText(write.before or b"")
                numbers = {pointer.line for pointer in pointers(write.before)}
                orphaned = {
                    pointer.line
                    for pointer, file in pointed
                    if file in lost or (file in draft.notes and file not in reached)
                }
                missing = [(number, line) for number, line in enumerate(old.lines, 1) if line.strip() not in kept]
                prose = [line for number, line in missing if number not in numbers and not line.startswith("#")]
                unexplained = [*(old.lines[number - 1] for number in orphaned), *_homeless(prose, arrived.words, draft)]
                if 4 * len("".join(unexplained).encode(errors="replace")) > size:
                    self.has_collapsed, weight = True, weight + len(unexplained)
            is_gone = write.after is None and not current.lines
            if weight + is_gone >= max(worst, 1):
                worst, self.run = weight + is_gone, writes[at:]


class _Arrivals:
    """The words that writes brought to other files: all of them together, and the latest write by write."""

    def __init__(self, nearby: Sequence[Write], apart_from: set[str]) -> None:
        self.words: set[str] = set()
        self.latest = deque[tuple[int, Counter[str]]](maxlen=_MOST_VERSIONS)
        for write in nearby:
            if write.file in apart_from:
                continue
            if words := Counter(_words(write.after or b"")) - Counter(_words(write.before or b"")):
                self.words.update(words)
                self.latest.append((write.change, words + words))  # Twice, as twins merge into one.


def _has_moved(text: bytes, written_at: int, arrived: _Arrivals) -> bool:
    """Words that explain one note's going are used up, so that a single new note cannot stand for many like it."""
    wanted = set(_words(body_of(as_text(text)).encode()) or _words(text))
    later = [words for change, words in arrived.latest if change > written_at]
    homes = {word: home for word in wanted if (home := next((words for words in later if words[word] > 0), None))}
    if len(homes) < _MOVED_SHARE * len(wanted):
        return False
    for word, home in homes.items():
        home[word] -= 1
    return True


def _homeless(lines: list[str], pool: set[str], draft: Draft) -> list[str]:
    """Those whose words came to no note, and that no note holds already."""
    wordings = ((line, _words(line.encode(errors="replace"))) for line in lines)
    rest = [
        (line, words) for line, words in wordings if sum(word in pool for word in words) < _MOVED_SHARE * len(words)
    ]
    notes = (_current(draft, file) or b"" for file in (draft.notes if rest else ()))
    held = {tuple(_words(line)) for data in notes for line in data.splitlines()}
    return [line for line, words in rest if tuple(words) not in held]


def _shrunk(run: list[Write], now: bytes | None) -> list[Write]:
    """From its largest version on, if the file is gone or has lost nine tenths of that."""
    if now is None and run[-1].after is None:
        start = max(at for at, write in enumerate(run) if write.before)
        if 10 * len(run[start].before or b"") > len(_largest(run)):
            return run[start:]
    size = len(_largest(run))
    start = max(at for at, write in enumerate(run) if len(write.before or b"") == size)
    return run[start:] if 10 * max(len(run[-1].after or b""), len(now or b"")) <= size else []


def _renamed(gone: dict[str, list[Write]], nearby: Sequence[Write]) -> set[str]:
    """Those that came up again with the same content, or under the same name in another folder of this store."""
    last = {write.file: write.after for write in nearby}
    added = [write for write in nearby if write.before is None and write.after and last[write.file] is not None]
    contents, names = (
        Counter(write.after for write in added),
        {posixpath.basename(one.file) for one in added if one.file not in gone and one.file[0] != "/"},
    )
    found = set()
    for file, run in gone.items():
        if contents[run[0].before] > 0 or posixpath.basename(file) in names:
            contents[run[0].before] -= 1
            found.add(file)
    return found


def _largest(run: Iterable[Write]) -> bytes:
    return max((write.before or b"" for write in run), key=len)


def _ghost(file: str, run: list[Write]) -> Note:
    return Note(file, read_fields(as_text(run[0].before or b"")).values.get("name", file), "", "", 0)


def _current(draft: Draft, file: str) -> bytes | None:
    try:
        return draft.read(file)
    except UserError:
        return None


def _words(data: bytes) -> list[str]:
    return _WORD.findall(as_text(data).casefold())
