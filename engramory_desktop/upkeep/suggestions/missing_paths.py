"""Finds the files that a note names, and that its project's repository once had and no longer has."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence

from engramory_desktop.messages import say
from engramory_desktop.upkeep.suggestions.model import ReadNote, Suggestion

_ADDRESS = re.compile(r"\b\w{2,10}://\S+|\[\[[^\[\]\n]{1,300}\]\]")
_PLAIN_WORD = re.compile(r"(?:[A-Za-z]:(?=[\\/]))?[A-Za-z0-9_@~./\\-]+")
_QUOTED = re.compile(r"`([^`\n]{1,200})`")
_LOOKS_LIKE_PATH = re.compile(r"\w/|\.[A-Za-z]\w{0,9}$|^[A-Z][a-z]+file$")
_ENDING = re.compile(r"\.[A-Za-z]")
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]|\n\s*(?:\n|[-*+#|]|\d+\.)")
_KNOWS_IT_IS_GONE = re.compile(
    r"\b(?:deleted|deletion|removed|removal|renamed|moved|replace[ds]|retired|dropped|gone|no longer|formerly|used to"
    r"|superseded|merged into|split into|re-?create|bring back|does(?: not|n't) exist)\b"
    r"|已删|删除了|删掉了|被删|已移|移到|移除了|改名|重命名|不再|已废弃|取代|不存在|原来的|迁移到",
    re.IGNORECASE,
)
_PATHS_SHOWN = 3


def named_paths(note: ReadNote) -> list[str]:
    """Return what looks like a path in a note, unless a sentence that names it already says that it is gone."""
    text = f"{note.note.description}\n\n{note.body}"
    if not ("/" in text or "file" in text or _ENDING.search(text)):
        return []
    named, known_gone = dict[str, None](), set[str]()
    for sentence in _SENTENCE_END.split(_ADDRESS.sub(" ", text)):
        paths = dict.fromkeys(_paths_in(sentence))
        named |= paths
        if paths and _KNOWS_IT_IS_GONE.search(sentence):
            known_gone.update(paths)
    return [path for path in named if path not in known_gone]


def _paths_in(text: str) -> Iterator[str]:
    quoted = (words for words in _QUOTED.findall(text) if not words.isascii() or " " in words)
    for word in (*_PLAIN_WORD.findall(text), *quoted):
        if word.isalpha() and word.islower():
            continue
        path = word.replace("\\", "/").rstrip(".").removeprefix("./")
        if len(path) <= 300 and _LOOKS_LIKE_PATH.search(path):
            yield path.rstrip("/")


def missing_paths(
    named: Sequence[tuple[ReadNote, Sequence[str]]], gone_among: Callable[[Collection[str]], Collection[str]]
) -> Iterator[Suggestion]:
    """Yield a suggestion for each note that names a path which is gone. `named` has each note with its paths."""
    gone = gone_among({path for _, paths in named for path in paths})
    for note, paths in named:
        if missing := tuple(path for path in paths if path in gone):
            message = say(
                "“{name}” names {paths}, which the repository no longer has.",
                name=note.note.name,
                paths=", ".join(missing[:_PATHS_SHOWN]) + ("…" if len(missing) > _PATHS_SHOWN else ""),
            )
            yield Suggestion("missing-path", (note.named(),), message, missing)
