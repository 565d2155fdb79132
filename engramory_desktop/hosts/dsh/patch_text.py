"""Edits the text of a dsh patch file. It must stay a YAML list: dsh does not start on anything else, even comments.

An edit is made to the lines, so that the user's layout stays, and is checked by parsing the result. Only if that check
fails does ruamel.yaml write the whole file anew, which keeps tags but not all spacing.
"""

import io
import json
import re
import warnings
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq, TaggedScalar
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scanner import RoundTripScanner

from engramory_desktop.files.writing import line_ending

_DEEPEST_NESTING = 50
_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_OPENING_BRACKET = re.compile(r"(?:\s|#[^\n]*|---)*+\[")
_DOCUMENT_END = re.compile(r"^\.\.\.(?!\S)", re.MULTILINE)
_EMPTY_LIST = re.compile(r"^\[[ \t]*\](?=[ \t]*(?:#.*)?\r?$)", re.MULTILINE)


def appended(text: str, entries: CommentedSeq, entry: object, lines: list[str]) -> str:
    """Return the text with one more entry, written as `lines`. The entry is also added to `entries`."""
    if (bracket := _OPENING_BRACKET.match(text)) and not _EMPTY_LIST.search(text):
        at = bracket.end()
        entries.insert(0, entry)  # Right behind the bracket, where no comment or comma is in the way.
        comma = "," if len(entries) > 1 else ""
        return text[:at] + on_one_line(entry) + comma + text[at:]
    ending, indent = line_ending(text), " " * dash_column(text, entries, 0)
    entries.append(entry)
    block = ending.join(indent + line for line in lines)
    if len(entries) == 1 and (empty := _EMPTY_LIST.search(text)):
        return text[: empty.start()] + block + text[empty.end() :]
    if end := _DOCUMENT_END.search(text):
        return text[: end.start()] + block + ending + text[end.start() :]
    # A file without a final newline stays without one, so that removing the entry restores it exactly.
    return text + block + ending if text[-1:] in ("", "\n") else text + ending + block


def javascript(expression: str) -> TaggedScalar:
    """Return a value that dsh works out by running this expression when it loads the row."""
    value: TaggedScalar = load(f"- !!js {json.dumps(expression, ensure_ascii=False)}")[0]
    return value


def on_one_line(value: object) -> str:
    """Spell a value as JSON, which is also YAML, except that JavaScript keeps its tag."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{on_one_line(key)}: {on_one_line(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(on_one_line, value)) + "]"
    if isinstance(value, TaggedScalar):
        return f"!!js {on_one_line(str(value.value))}"
    return json.dumps(value, ensure_ascii=False)


def last_line(lines: list[str], first: int, column: int) -> int:
    """Return the number of the last line of the block that starts at this line and column."""
    last = first
    for at in range(first + 1, len(lines)):
        if not lines[at].strip() or lines[at][: column + 1].strip():
            break
        last = last if lines[at].lstrip().startswith("#") else at
    return last


def settled(text: str, edited: str, entries: CommentedSeq) -> str:
    """Return the edited text if it parses to these entries, and otherwise write the entries anew."""
    if _holds(edited, entries):
        return edited
    written = _dump(entries, line_ending(text))
    if _holds(written, entries) and all(comment in written for comment in _COMMENT.findall(text)):
        return written
    raise ValueError("a change would lose a comment; write the list with one dash for each entry")


def offset(text: str, line: int, column: int) -> int:
    return sum(len(earlier) + 1 for earlier in text.split("\n")[:line]) + column


def dash_column(text: str, entries: CommentedSeq, at: int) -> int:
    line = text.split("\n")[entries.lc.item(at)[0]] if entries else ""
    return len(line) - len(line.lstrip())


class _ShallowScanner(RoundTripScanner):
    """Stops at the first bracket that is too deep. The parser's own limit acts only after a slow look far ahead."""

    def fetch_flow_collection_start(self, TokenClass: Any, to_push: str) -> None:
        if self.flow_level > _DEEPEST_NESTING:
            raise MaxDepthExceededError(problem="nested too deeply", problem_mark=self.reader.get_mark())
        super().fetch_flow_collection_start(TokenClass, to_push)


def new_yaml() -> YAML:
    """Return a parser that keeps `!!js` tags as data, and refuses deep nesting, which would take it many seconds."""
    yaml = YAML()
    yaml.Scanner = _ShallowScanner
    yaml.preserve_quotes = True
    yaml.width = 1 << 20
    yaml.max_depth = _DEEPEST_NESTING
    return yaml


def load(text: str, *, may_be_blank: bool = True) -> CommentedSeq:
    try:
        with warnings.catch_warnings(action="ignore"):
            entries = new_yaml().load(text)
    except MaxDepthExceededError as error:
        raise ValueError(f"it is nested more than {_DEEPEST_NESTING} levels deep") from error
    except MarkedYAMLError as error:
        raise ValueError(f"{error.problem} (line {error.problem_mark.line + 1})") from error
    except YAMLError as error:
        raise ValueError(str(error).partition("\n")[0]) from error
    if entries is None and may_be_blank:
        return CommentedSeq()
    if not isinstance(entries, CommentedSeq):
        raise ValueError("a patch file must be a YAML list")
    return entries


def _holds(text: str, entries: CommentedSeq) -> bool:
    try:
        return bool(_plain(load(text, may_be_blank=False)) == _plain(entries))
    except ValueError:
        return False


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return [(_plain(key), _plain(item)) for key, item in value.items()]
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return (str(value.tag), value.value) if isinstance(value, TaggedScalar) else value


def _dump(entries: CommentedSeq, ending: str) -> str:
    stream = io.StringIO()
    new_yaml().dump(entries, stream)
    return stream.getvalue().replace("\r\n", "\n").replace("\n", ending)
