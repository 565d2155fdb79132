"""Creates a store and keeps it out of git. Nothing that exists is overwritten."""

import os

from engramory_desktop.files.paths import is_within, path_is_link
from engramory_desktop.files.reading import as_text
from engramory_desktop.files.writing import line_ending, make_private_folder, update_file
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.git.running import git
from engramory_desktop.store.model import Place
from engramory_desktop.store.note_types import BASIC_TYPES, CHINESE_NAMES, TYPES
from engramory_desktop.store.projects import STORE_FOLDER, up_to_git_root


def create_store(place: Place, locks: str, chinese: bool, companion: bool) -> bool:
    """Create the store's folder and an empty index. Return False if the store already has an index."""
    if os.path.lexists(place.index_path):
        return False
    if place.own_format:
        raise UserError(place.own_format.refusal, place.path)
    try:
        make_private_folder(place.path)
    except OSError as error:
        raise UserError(say("Could not create {path}: {cause}.", path=place.path, cause=cause(error))) from error
    return update_file(
        place.index_path, lambda existing: new_index(chinese, companion) if existing is None else None, locks, 0o666
    )


def new_index(chinese: bool, companion: bool) -> bytes:
    """Return the text of an empty index: a title, and a heading for each type of note."""
    headings = [CHINESE_NAMES[kind] if chinese else kind for kind in (TYPES if companion else BASIC_TYPES)]
    return (
        ("# 记忆索引\n" if chinese else "# Memory index\n") + "".join(f"\n## {name}\n" for name in headings)
    ).encode()


def prepare_project(project: str, locks: str) -> str:
    """Have git ignore the project's store, before there is anything in it to commit. Returns the store's path."""
    store = os.path.join(project, STORE_FOLDER)
    if not os.path.isdir(project):
        raise UserError(say("{path} is not a folder.", path=project))
    if not is_within(os.path.realpath(store), os.path.realpath(project)):
        raise UserError(say("{path} is a link out of the project, so nothing was written there.", path=store))
    update_file(_ignore_file(project), _with_ignore_rule, locks, 0o666)
    return store


def is_open_to_git(place: Place) -> bool:
    """Say whether this is a project's store that git does not ignore.

    The kind `folder` is checked too, because a project's store has that kind when it is named on the command line.
    """
    project, name = os.path.split(os.path.normpath(place.path))
    if place.kind not in ("project", "folder") or name != STORE_FOLDER:
        return False
    if not os.path.exists(os.path.join(up_to_git_root(project)[-1], ".git")):
        return False
    # Ask about a file in the store, since the store may have a `.gitignore` of its own. If the store is a link, ask
    # about the link, because git does not look behind it.
    path = name if path_is_link(os.path.join(project, name)) else f"{name}/{place.index_name}"
    done = git(project, "check-ignore", "--quiet", "--no-index", "--", path)
    return done is not None and done.returncode == 1


def ignore_store(place: Place, locks: str) -> None:
    """Add the store to its project's `.gitignore`. The rule goes last, where it overrules any earlier one."""
    if is_open_to_git(place):
        store = os.path.normpath(place.path)
        rule = STORE_FOLDER if os.path.islink(store) else f"{STORE_FOLDER}/"  # Git does not treat a link as a folder.
        update_file(_ignore_file(os.path.dirname(store)), lambda data: _with_line(data or b"", rule), locks, 0o666)


def _ignore_file(project: str) -> str:
    path = os.path.join(project, ".gitignore")
    if path_is_link(path):
        raise UserError(say("{path} is a link, which git does not follow. Make it a plain file.", path=path))
    return path


def _with_ignore_rule(data: bytes | None) -> bytes | None:
    """Return `.gitignore` with the store's rule added, or None if its last rule for the store already ignores it."""
    data = data or b""
    text = as_text(data)
    rules = [line.rstrip() for line in text.split("\n") if line.rstrip().lstrip("!").strip("/") == STORE_FOLDER]
    if rules and not rules[-1].startswith("!"):
        return None
    return _with_line(data, f"{STORE_FOLDER}/")


def _with_line(data: bytes, line: str) -> bytes:
    text = as_text(data)
    ending = line_ending(text)
    return data + f"{ending if text and not text.endswith(chr(10)) else ''}{line}{ending}".encode()
