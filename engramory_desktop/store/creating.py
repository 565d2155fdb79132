"""Making a store. Nothing that exists is overwritten."""

import os

from engramory_desktop.files.paths import is_within, path_is_link
from engramory_desktop.files.reading import as_text
from engramory_desktop.files.writing import line_ending, make_private_folder, update_file
from engramory_desktop.messages import UserError, cause, say
from engramory_desktop.store.model import Place
from engramory_desktop.store.note_types import BASIC_TYPES, CHINESE_NAMES, TYPES
from engramory_desktop.store.projects import STORE_FOLDER


def create_store(place: Place, locks: str, chinese: bool, companion: bool) -> bool:
    """Returns False if the store already has an index."""
    if os.path.lexists(place.index_path):
        return False
    headings = [CHINESE_NAMES[kind] if chinese else kind for kind in (TYPES if companion else BASIC_TYPES)]
    index = ("# 记忆索引\n" if chinese else "# Memory index\n") + "".join(f"\n## {name}\n" for name in headings)
    try:
        make_private_folder(place.path)
    except OSError as error:
        raise UserError(say("Could not create {path}: {cause}.", path=place.path, cause=cause(error))) from error
    return update_file(place.index_path, lambda existing: index.encode() if existing is None else None, locks, 0o666)


def prepare_project(project: str, locks: str) -> str:
    """Have git ignore the project's store, before there is anything in it to commit. Returns the store's path."""
    store, ignore_file = os.path.join(project, STORE_FOLDER), os.path.join(project, ".gitignore")
    if not os.path.isdir(project):
        raise UserError(say("{path} is not a folder.", path=project))
    if not is_within(os.path.realpath(store), os.path.realpath(project)):
        raise UserError(say("{path} is a link out of the project, so nothing was written there.", path=store))
    if path_is_link(ignore_file):
        raise UserError(say("{path} is a link, which git does not follow. Make it a plain file.", path=ignore_file))
    update_file(ignore_file, _with_ignore_rule, locks, 0o666)
    return store


def _with_ignore_rule(data: bytes | None) -> bytes | None:
    data = data or b""
    text = as_text(data)
    rules = [line.rstrip() for line in text.split("\n") if line.rstrip().lstrip("!").strip("/") == STORE_FOLDER]
    if rules and not rules[-1].startswith("!"):
        return None
    ending = line_ending(text)
    return data + f"{ending if text and not text.endswith(chr(10)) else ''}{STORE_FOLDER}/{ending}".encode()
