"""Adds to a restored file whatever is new in the text that had replaced it.

The restored file loses and changes no line. Lines that both texts have show where a new line belongs: it goes to the
end of the stretch, or of the section, that it followed. If the texts share nothing, it goes to the end of the file.
"""

import re
from collections.abc import Container, Iterator

from engramory_desktop.files.markdown_file import Field, MarkdownFile, is_fence, pieces_of
from engramory_desktop.files.matching import differences
from engramory_desktop.files.reading import as_text
from engramory_desktop.store.resolving import resolved
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.history.surviving_text import terms
from engramory_desktop.upkeep.index_text import IndexText
from engramory_desktop.upkeep.losses.garbage import is_placeholder

LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_WORD_CHARACTER = re.compile(r"[^\W_]")


def with_new_text(old: MarkdownFile, new: MarkdownFile) -> MarkdownFile:
    """Return the old text with the lines added that only the new one has. The old frontmatter stays the only one."""
    old_pieces, new_pieces = pieces_of(old.body), pieces_of(_without_cut_off_end(old, new))
    old_terms = set(terms(_whole_text(old)))
    body, at = list[str](), 0
    for position, added in _additions(old_pieces, new_pieces, old_terms):
        body += old_pieces[at:position]
        at = position
        if body and not added[0] and not body[-1].strip():
            added = added[1:]
        body += added if body or added[0] else added[1:]
    lines = [line for piece in (*body, *old_pieces[at:]) for line in piece.split("\n")]
    if old.fields and (description := _new_description(new, {*old_terms, *terms("\n".join(lines))})):
        lines += ["", *description]
    if lines == old.body:
        return old
    fields = old.fields or new.fields
    if "updated" in fields and "updated" in new.fields:
        fields = fields | {"updated": max(fields["updated"], new.fields["updated"])}
    return old._replace(body=lines, fields=fields, has_final_newline=old.has_final_newline or new.has_final_newline)


def without_known_pointers(old: MarkdownFile, new: MarkdownFile, draft: Draft, spared: Container[str]) -> MarkdownFile:
    """Return the new index without the pointer lines that would add nothing to the old one.

    A pointer to a note that the old index has too counts only if it says something more. If the new index is mostly a
    copy of the old, it is probably an outdated one. Then its other wordings count only if their note bears them out,
    and its pointers to notes that are gone do not count at all, unless their lines are `spared`.
    """
    old_lines = {file: old.body[at] for at, files in pointed_at(old, draft).items() for file in files if file}
    known, written = set(old.body), [line for line in new.body if line.strip()]
    is_outdated = 2 * sum(line in known for line in written) > len(written)
    body = [*new.body]
    for at, files in reversed(pointed_at(new, draft).items()):
        line, notes = body[at], [file for file in files if file]
        is_doubtful = is_outdated and line not in spared
        if line in known or any(file not in old_lines for file in notes):
            continue
        if not notes:
            if is_doubtful:
                del body[at]
            continue
        more = set(terms(line)) - set(terms(" ".join(f"{file} {old_lines[file]}" for file in notes)))
        if more and draft.restored.keys() >= set(notes):  # A restored note has its old description, so its old pointer.
            more -= _terms_in(notes, draft)
        if not more or (is_doubtful and not more <= _terms_in(notes, draft)):
            body[at] = old_lines[notes[0]]  # It still shows where the lines around it belong.
    return new._replace(body=body)


def _terms_in(files: list[str], draft: Draft) -> set[str]:
    return {term for file in files for term in terms(as_text(draft.read(file) or b""))}


def pointed_at(index: MarkdownFile, draft: Draft) -> dict[int, list[str | None]]:
    """Return the notes that each line of the body leads to. None stands for a note that does not exist."""
    pointers = IndexText("\n".join(index.body).encode("utf-8", "surrogateescape")).pointers()
    notes = dict(resolved(pointers, [*draft.notes.values()], draft.place))
    found: dict[int, list[str | None]] = {}
    for pointer in sorted(pointers, key=lambda pointer: pointer.line):
        file = notes.get(pointer) or pointer.file_in(draft.place.real)
        if pointer in notes or file in draft.restored:
            found.setdefault(pointer.line - 1, []).append(file)
        elif file and not pointer.wiki:
            found.setdefault(pointer.line - 1, []).append(None)
    return found


def _additions(old: list[str], new: list[str], old_terms: set[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each run of new pieces with the position in `old` where it belongs, from top to bottom."""
    old_at, new_at = ([at for at, piece in enumerate(pieces) if _says_something(piece)] for pieces in (old, new))
    known = {piece.strip() for piece in old}
    for gap in differences([old[at].strip() for at in old_at], [new[at].strip() for at in new_at]):
        wanted = [at for at in new_at[gap.new_start : gap.new_end] if new[at].strip() not in known]
        while wanted and _HEADING.match(new[wanted[-1]]) and set(terms(new[wanted[-1]])) <= old_terms:
            wanted.pop()  # A heading with nothing below it, and no news in it.
        if not wanted:
            continue
        first, chosen = wanted[0], set(wanted)
        added = [new[at] for at in range(first, wanted[-1] + 1) if at in chosen or not _says_something(new[at])]
        position = old_at[gap.old_end] if gap.old_end < len(old_at) else len(old)
        if gap.old_start and not _HEADING.match(added[0]):  # It stays in the section of the shared line above it.
            position = next((at for at in old_at[gap.old_start : gap.old_end] if _HEADING.match(old[at])), position)
        while position and not old[position - 1].strip():
            position -= 1
        above = old[position - 1] if position else ""
        is_next_item = LIST_ITEM.match(added[0]) and (LIST_ITEM.match(above) or above.startswith((" ", "\t")))
        follows_directly = first and new[first - 1].strip() and (gap.new_start or new[first - 1] == above)
        yield position, added if is_next_item or follows_directly else ["", *added]


def _without_cut_off_end(old: MarkdownFile, new: MarkdownFile) -> list[str]:
    """Return the new body without what is only the start of something old: a line, a block, or the frontmatter."""
    if _whole_text(old).startswith("\n".join(new.body).rstrip("\r")):
        return []
    body = new.body
    if body and not new.has_final_newline and any(line.startswith(body[-1].rstrip("\r")) for line in old.body):
        body = body[:-1]
    pieces = pieces_of(body)
    unclosed = next((at for at, piece in enumerate(pieces) if is_fence(piece) and "\n" not in piece), None)
    if unclosed is not None:
        known = set(old.body)
        return pieces[:unclosed] + [line for line in pieces[unclosed + 1 :] if line not in known]
    return body


def _new_description(new: MarkdownFile, known_terms: set[str]) -> Field:
    """Return the lines of the new text's description, if it says something that is nowhere else."""
    field = new.fields.get("description", [])
    value = " ".join(field).partition(":")[2]
    return [] if is_placeholder(value) or set(terms(value)) <= known_terms else field


def _whole_text(text: MarkdownFile) -> str:
    plain = text._replace(ending="\n", other_endings={}, has_bom=False)
    return plain.data().decode("utf-8", "surrogateescape")


def _says_something(piece: str) -> bool:
    return bool(_WORD_CHARACTER.search(piece))
