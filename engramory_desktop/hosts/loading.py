"""What a host gives its model at the start of a conversation, and the parts that all hosts' rules are built from.

Each host has a subclass of `Loading` in its own folder, which repeats that host's rules. Files are only ever read.
tests/e2e/test_loaded.py checks the rules against the requests of the real programs.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from engramory_desktop.files.paths import path_is_link, resolve, shorten
from engramory_desktop.files.reading import MIB, read_head
from engramory_desktop.hosts.descriptor import Homes, Host
from engramory_desktop.messages import Message, cause, say

Kind = Literal["instructions", "rule", "import", "memory", "setting", "app"]
State = Literal["loaded", "cut", "ignored"]

READ_LIMIT = 4 * MIB
MOST_FILES = 1_000  # Past this many, no further imports or rules are followed.
_MOST_TEXT = 32 * MIB  # Nor past this many characters in all.


class Loaded(NamedTuple):
    """One file or block, and what the model gets of it."""

    path: str
    kind: Kind
    text: str = ""  # The part that reaches the model.
    state: State = "loaded"
    reason: Message | None = None
    unread_bytes: int = 0  # What a huge file holds beyond `text`.

    @property
    def data(self) -> bytes:
        return self.text.encode()

    def ignored(self, reason: Message) -> "Loaded":
        return Loaded(self.path, self.kind, "", "ignored", reason)

    def cut_to(self, text: str, reason: Message) -> "Loaded":
        return Loaded(self.path, self.kind, text, "cut", reason)


class Loading:
    """One host's rules, applied to a conversation that starts in `cwd`."""

    gets_rules_as_skill = False  # The app's rules are a skill that the agent opens later, and not part of its start.

    def __init__(self, host: Host, homes: Homes, cwd: str, environ: Mapping[str, str]) -> None:
        self.homes = homes
        self.home = homes.of(host)
        self.cwd = resolve(cwd)
        self.environ = environ

    def instruction_files(self) -> list[str]:
        """Return the instruction files and rules that exist, whether or not they are ignored. Reads none of them."""
        raise NotImplementedError

    def loaded(self) -> list[Loaded]:
        """Return every file that the host considers, in the order in which its model gets them."""
        raise NotImplementedError


def read(path: str, kind: Kind = "instructions") -> Loaded:
    """Read a file as one that is loaded whole. If there is nothing to load, it is ignored with the reason."""
    file = Loaded(path, kind)
    try:
        data, info = read_head(path, READ_LIMIT)
    except FileNotFoundError:
        if path_is_link(path):
            return file.ignored(say("It is a link to {path}, which does not exist.", path=shorten(resolve(path))))
        return file.ignored(say("It does not exist."))
    except (OSError, ValueError) as error:
        return file.ignored(say("It cannot be read: {cause}.", cause=cause(error)))
    text = data.decode("utf-8", "replace")  # A byte order mark stays, because it counts towards a host's limit.
    if info.st_size > READ_LIMIT:
        reason = say("It is larger than {size} MiB, so its tokens are judged by its size.", size=READ_LIMIT // MIB)
        return file._replace(text=text, reason=reason, unread_bytes=info.st_size - len(data))
    return file._replace(text=text) if text.lstrip("\ufeff").strip() else file.ignored(say("It is empty."))


def cut_after(file: Loaded, size: int, limit: Message) -> Loaded:
    """Keep the first `size` bytes of a file. `limit` is the sentence that names the host's limit."""
    data = file.data
    if len(data) <= size:
        return file
    if size <= 0:
        return file.ignored(say("{limit} No room is left for this file.", limit=limit))
    line = data.count(b"\n", 0, size) + 1
    reason = say("{limit} This file is lost from line {line} on.", limit=limit, line=line)
    return file.cut_to(data[:size].decode("utf-8", "ignore"), reason)


def cut_middle(file: Loaded, lost: tuple[int, int] | None, limit: Message) -> Loaded:
    """Take the bytes between these two offsets out of a file. `limit` is the sentence that names the host's limit."""
    if lost is None or not file.text:
        return file
    data, (start, end) = file.data, lost
    first, last = data.count(b"\n", 0, start) + 1, data.count(b"\n", 0, end - 1) + 1
    reason = say("{limit} Lines {first} to {last} are lost.", limit=limit, first=first, last=last)
    return file.cut_to((data[:start] + "…".encode() + data[end:]).decode("utf-8", "ignore"), reason)


def up_to_limit(files: Iterable[Loaded]) -> list[Loaded]:
    """Take files until their number or their text is past its limit. One further entry then says so."""
    taken: list[Loaded] = []
    length = 0
    for file in files:
        if len(taken) == MOST_FILES or length > _MOST_TEXT:
            return [*taken, file.ignored(say("There is too much to list. The files from here on are not counted."))]
        taken.append(file)
        length += len(file.text)
    return taken


def same_as(file: Loaded, first: str) -> Loaded:
    return file.ignored(say("It is the same as {path}, which is loaded only once.", path=shorten(first)))


def looks_like_a_file(name: str) -> bool:
    """Tell an import of a missing file from a word such as `@team` or `@types/node`, which nobody meant as one."""
    return name.startswith(("./", "../", "~/")) or name.lower().endswith(".md")


def existing(folders: Iterable[str], names: Sequence[str]) -> list[str]:
    """Return the paths with these names that exist in each folder. A broken link counts, so that it is explained."""
    paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders for name in names)
    return [path for path in dict.fromkeys(paths) if os.path.lexists(path)]


def folders_down_to(cwd: str) -> list[str]:
    """Return every folder from the top of the drive down to `cwd`."""
    chain = [cwd]
    while (parent := os.path.dirname(chain[-1])) != chain[-1]:
        chain.append(parent)
    return chain[::-1]


def folders_from_root(cwd: str, markers: Sequence[str] = (".git",)) -> list[str]:
    """Return the folders from the nearest one that holds a marker down to `cwd`. With no such folder, `cwd` alone."""
    chain = folders_down_to(cwd)
    roots = [at for at, folder in enumerate(chain) if existing([folder], markers)]
    return chain[roots[-1] :] if roots else [cwd]


def value_at(value: Any, *keys: str) -> Any:
    """Return what nested settings hold under these keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings(value: object, default: Sequence[str] = ()) -> list[str]:
    """Read a setting that holds one name or a list of them."""
    if not isinstance(value, str | list):
        return list(default)
    values = [value] if isinstance(value, str) else value
    return [one.strip() for one in values if isinstance(one, str) and one.strip() and "\0" not in one]
