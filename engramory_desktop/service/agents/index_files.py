"""Works out whether a write lands on an index, and reads what that index holds now."""

import os
import sys
from collections.abc import Mapping, Sequence

from engramory_desktop.files.paths import identity, is_within, resolve, segments
from engramory_desktop.files.reading import as_text, open_regular
from engramory_desktop.files.shares import is_network, is_unknown_share
from engramory_desktop.guard.edits import Splice
from engramory_desktop.guard.rule import Current
from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import OWN_MEMORIES, uncapped_homes
from engramory_desktop.service.agents.calls import Target
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import Cap, HostCap
from engramory_desktop.store.projects import STORE_FOLDER

# How long to wait for a drive other than the write's own. The hook waits two seconds for the app.
PATIENCE_SECONDS = 0.5
_ADVICE_CHARACTERS = 64 * 1024


def has_name(target: Target, name: str) -> bool:
    return name.casefold() in (_file_name(target.spelt), _file_name(target.real))


def is_same_file(target: Target, path: str) -> bool:
    if is_unknown_share(target.real) or is_unknown_share(path):
        return segments(target.real.casefold()) == segments(path.casefold())
    real = resolve(path)
    if os.path.normcase(real) == os.path.normcase(target.real):
        return True
    found = identity(real)
    return found is not None and found == identity(target.real)


def is_exempt(target: Target, settings: Settings, homes: Homes) -> bool:
    """Tell whether the user exempted the file, or a host keeps it for itself and does not cut it at our cap."""
    if settings.unguarded:
        from engramory_desktop.files.probing import probed

        if any(probed(lambda path: is_same_file(target, path), settings.unguarded, PATIENCE_SECONDS).values()):
            return True
    parts = segments(target.spelt) + segments(target.real)
    if STORE_FOLDER in parts:  # A host may keep worktrees, and so projects' stores, in its own folder.
        return False
    is_in_home = any(is_within(target.real, resolve(folder)) for folder in uncapped_homes(homes))
    return is_in_home and not in_named_store(target, settings)


def is_agents_own(target: Target, homes: Homes) -> bool:
    """Tell whether the file lies in a memory that an agent keeps by its own rules, even if the settings name it."""
    folders = {os.path.dirname(path) for path in target if os.path.isabs(path)}
    if all(os.path.basename(folder) == STORE_FOLDER for folder in folders):
        return False
    from engramory_desktop.hosts.agent_memories import keeper_of  # It is slow to import.

    return any(keeper_of(folder, homes) for folder in folders)


def host_cap_of(target: Target, homes: Homes, cwd: str | None, environ: Mapping[str, str]) -> HostCap | None:
    """Return the cap of the host that loads this file by itself, if one does."""
    for memory in OWN_MEMORIES.values():
        if has_name(target, memory.index_name):
            folder = memory.store_holding(*target, homes, cwd, environ)
            if folder in (os.path.dirname(target.spelt), os.path.dirname(target.real)):
                return memory.cap
    return None


def in_named_store(target: Target, settings: Settings) -> bool:
    """Say whether the file lies in a store that the settings name."""
    named = filter(None, [settings.global_store, *settings.stores, *(one.store for one in settings.characters)])
    return any(is_within(target.real, resolve(folder)) for folder in named)


def read_current(target: Target, cap: Cap) -> Current:
    """Read what the index holds now. Of one above the read limit, only the size is returned."""
    if is_unknown_share(target.real):
        return Current(unreadable=True)
    try:
        file, info = open_regular(target.real)
        with file:
            return Current(file.read() if info.st_size <= cap.read_limit else None, info.st_size)
    except (FileNotFoundError, NotADirectoryError):
        return Current()
    except OSError:
        return Current(unreadable=True)


def advice_for(target: Target, current: Current, result: Splice | None, pinned: bool) -> str:
    """Return the advice that follows a denial, which tells the agent how to make room."""
    # Only a denial needs these, and they are slow to import.
    from engramory_desktop.guard.advice import advise
    from engramory_desktop.store.pointers import find_pointers

    texts = [as_text(current.data or b"")[:_ADVICE_CHARACTERS]]
    if result and result.length() <= _ADVICE_CHARACTERS:
        texts.append(result.text())
    store = os.path.dirname(target.real)
    targets: list[Sequence[str]] = []
    linked: dict[str, None] = {}
    for text in texts:
        pointers = find_pointers(text)
        files = [None if pointer.wiki else pointer.file_in(store) for pointer in pointers]
        targets.append([file or pointer.target for file, pointer in zip(files, pointers, strict=True)])
        linked |= dict.fromkeys(filter(None, files))
    dead = (
        () if is_unknown_share(store) else (file for file in linked if not os.path.lexists(os.path.join(store, file)))
    )
    return advise(texts, targets, dead, pinned)


def _file_name(path: str) -> str:
    name = segments(path)[-1] if is_network(path) else os.path.basename(path)
    if sys.platform == "win32":  # On Windows, `MEMORY.md.` and `MEMORY.md::$DATA` are the same file as `MEMORY.md`.
        name = name.partition(":")[0].rstrip(". ")
    return name.casefold()
