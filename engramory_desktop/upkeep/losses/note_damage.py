"""Decides whether a note was gutted, and whether its text went to another note."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from engramory_desktop.files.reading import as_text
from engramory_desktop.store.contents.sub_indexes import listed_in
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.upkeep.history.surviving_text import (
    REWORDED,
    SAME_TEXT,
    Texts,
    common_terms,
    passages,
    surviving_share,
    terms,
)
from engramory_desktop.upkeep.history.writes import RecordedWrite

_SMALL_NOTE_TERMS = 80  # A note of this length is about one fact, which its description or first sentence gives.
_ONE_FACT_SENTENCES = 3  # The fact, its reason, and how to apply it.
_NEARLY_WHOLE = 0.8
_TRACE = 1 / 6  # The share of a note's own terms that even a very free retelling keeps, such as its names.
_MOST_PLACEHOLDER_CHARACTERS = 200
_PLACEHOLDER_TERMS = frozenset(
    terms(
        """todo tbd wip n/a none null undefined empty placeholder content contents text note notes file memory here goes
        rest remains remaining existing previous original same unchanged omitted truncated redacted brevity see above
        below before earlier later updated archived deleted removed cleared lorem ipsum object xxx
        待补充 待定 待办 略 省略 内容省略 内容不变 其余内容不变 其余不变
        同上 见上 见上文 占位符 暂无内容 无 已更新 已归档 已删除"""
    )
)
_LINK = re.compile(rb"\[\[|\.md\b")


def is_gutted(file: str, old: bytes, new: bytes) -> bool:
    """Tell whether the new version of a note has too little of the old one to be an edit of it.

    That is so when it is blank, garbage or a placeholder, or under a tenth as long. Under a third as long, it must be a
    summary or a correction: on the same subject, and not merely a piece of the old text. Text on another subject is
    also measured by its terms, since a few terse facts take hardly more bytes than one sentence.
    """
    if not (length := text_length(old)):
        return False
    if not _body(old).strip() and _description(old) and _description(new) == _description(old):
        return False  # The note was only its description, which is still there.
    if _says_nothing(new) and not _says_nothing(old):
        return True
    kept = min(text_length(new) / length, len(new) / len(old))
    if kept <= 1 / 10:
        return True
    if kept < 1 / 3:
        return _is_piece_of(old, new) or not is_on_subject(file, old, new)
    was, now = _body(old), _body(new)
    says_far_less = kept < 2 / 3 and 2 * len(now) < len(was) and 3 * len(terms(now)) < len(terms(was))
    return says_far_less and not is_on_subject(file, old, new)


def is_on_subject(file: str, old: bytes, new: bytes) -> bool:
    """Tell whether a note's new version speaks of what the old one did, going by its text or by its title."""
    had = set(_body(old).splitlines())
    if 2 * sum(len(line) for line in _body(new).splitlines() if line in had) > len(new):
        return True  # An ordinary edit, which needs no closer look.
    said, fields = set(terms(_body(new))), read_fields(as_text(old)).values
    title = f"{posixpath.basename(file)} {fields.get('name', '')} {fields.get('description', '')}"
    shared = len(said.intersection(terms(title)))
    # One word of the title is enough for the correction of a single fact, but not to replace several.
    if shared >= max(len(said) / 4, 1 if len(passages(old)) <= _ONE_FACT_SENTENCES else 2):
        return True
    body = _body(new).encode()
    return surviving_share(body, old) >= REWORDED or surviving_share(old, body) >= REWORDED


def is_back(file: str, old: bytes, now: bytes | None) -> bool:
    """Tell whether a note that was hurt has its old text again."""
    return now is not None and not is_gutted(file, old, now) and surviving_share(old, _body(now).encode()) >= SAME_TEXT


def from_fullest(run: list[RecordedWrite]) -> list[RecordedWrite]:
    """Return a file's writes from the last one that still found its text nearly whole."""
    versions = [write.before or b"" for write in run]
    lengths = [text_length(data) if _body(data).strip() else 0 for data in versions]
    if not any(lengths):
        lengths = [text_length(data) for data in versions]
    least = _NEARLY_WHOLE * max(lengths)
    return run[max(at for at, write in enumerate(run) if write.before and lengths[at] >= least) :]


def text_length(data: bytes) -> int:
    """Measure a note's body in bytes. A note without a body is measured by its frontmatter, and garbage is 0."""
    return 0 if _is_garbage(data) else len((_body(data).strip() or as_text(data).strip()).encode())


class Destinations:
    """The files that were written around the time of a loss, and to which a note's text may have gone."""

    def __init__(
        self, written: Sequence[RecordedWrite], hurt: Collection[str], bystanders: Callable[[], list[bytes]]
    ) -> None:
        """`written` has one write for each file. `bystanders` reads some of the notes that nobody touched."""
        self._written = [write for write in written if write.after]
        self._hurt_names = {posixpath.basename(file) for file in hurt}
        self._bystanders = bystanders
        self._copies = Counter(write.after for write in self._written if write.after != write.before)

    def have_moved(self, old: bytes) -> bool:
        """Tell whether the text is in these files, more or less as it was. One exact copy stands for one note."""
        if self._copies[old] > 0:
            self._copies[old] -= 1
            return True
        return self.texts.share_of(old, self._common) >= SAME_TEXT

    def have_merged(self, old: bytes, rest: bytes | None) -> bool:
        """Tell whether a note that was deleted, or cut down to a link, was retold in new text of the same store."""
        if rest is not None and not _LINK.search(rest):
            return False
        sentences = passages(old)
        if self._retellings.share_of(old, self._common) >= REWORDED:
            return True
        if not sentences or sum(map(len, sentences)) > _SMALL_NOTE_TERMS:
            return False
        gists = _description(old), " ".join(sorted(sentences[0]))
        return any(self._retellings.share_of(gist.encode(errors="replace"), self._common) >= 1 / 2 for gist in gists)

    def have_traces_of(self, old: bytes, rest: bytes | None) -> bool:
        """Tell whether a small note that was deleted has left some of its own words in new text of the same store.

        That proves little by itself. It is enough when other notes were surely merged at the same time.
        """
        own = frozenset[str]().union(*passages(old)) - self._common
        if rest is not None or not 0 < len(own) <= _SMALL_NOTE_TERMS:
            return False
        return self._retellings.count_found(own) >= _TRACE * len(own)

    @cached_property
    def texts(self) -> Texts:
        """All that these files say. The description that is left of a gutted note does not stand for its text."""
        return Texts(
            _body(write.after or b"").encode() if self._is_remnant(write) else write.after or b""
            for write in self._written
        )

    @cached_property
    def _retellings(self) -> Texts:
        """The new text of this store's notes. A list of pointers retells no note, and nor does a stub."""
        return Texts(
            write._replace(after=_body(write.after or b"").encode()).added_lines()
            for write in self._written
            if not write.file.startswith("/") and not self._is_remnant(write)
            if not listed_in(write.file, as_text(write.after or b""))
        )

    @cached_property
    def _common(self) -> frozenset[str]:
        return common_terms([*self._bystanders(), *(write.after or b"" for write in self._written)])

    def _is_remnant(self, write: RecordedWrite) -> bool:
        return posixpath.basename(write.file) in self._hurt_names


def _body(data: bytes) -> str:
    return body_of(as_text(data))


def _description(data: bytes) -> str:
    return read_fields(as_text(data)).values.get("description", "")


def _is_garbage(data: bytes) -> bool:
    """Tell whether a file is mostly NULs or undecodable bytes. UTF-16 has many of those, but never a run of NULs."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")) and b"\0\0\0\0" not in data:
        return False
    text = as_text(data)
    return text.count("\0") + text.count("\ufffd") > len(text) / 4


def _says_nothing(data: bytes) -> bool:
    """Tell whether a note is garbage, or its body is blank or a placeholder such as "TODO"."""
    body = _body(data).strip()
    if len(body) > _MOST_PLACEHOLDER_CHARACTERS:
        return _is_garbage(data)
    return _is_garbage(data) or _PLACEHOLDER_TERMS.issuperset(terms(body))


def _is_piece_of(old: bytes, new: bytes) -> bool:
    """Tell whether the new body is one stretch of the old one, perhaps with a line such as "(rest unchanged)"."""
    whole, piece = ([term for term in terms(_body(data)) if term not in _PLACEHOLDER_TERMS] for data in (old, new))
    return " ".join(piece[: max(int(_NEARLY_WHOLE * len(piece)), 2)]) in " ".join(whole)
