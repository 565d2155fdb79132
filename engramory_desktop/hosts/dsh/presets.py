"""Lists the agent presets that the user has added to dsh. Each is a row of the preset plugin in a patch file."""

import os
from collections.abc import Iterator

from engramory_desktop.files.reading import MIB, as_text, read_whole
from engramory_desktop.hosts.dsh.patch_text import load
from engramory_desktop.store.listing import list_folder

_PLUGIN = "@deepseek-ai/dsh-agent-preset"


def own_presets(home: str) -> list[str]:
    """Return the presets that the user's patch files add. A file that cannot be read adds none."""
    folders = [home, *(entry.path for entry in list_folder(os.path.join(home, "profiles")))]
    return sorted({name for folder in folders for name in _presets_in(os.path.join(folder, "cordis.patch.yml"))})


def _presets_in(patch: str) -> Iterator[str]:
    try:
        entries = load(as_text(read_whole(patch, MIB)))
    except (OSError, ValueError):
        return
    for entry in _rows(entries):
        for row in (entry, *_rows(entry.get("insert"))):
            config = row.get("config")
            if row.get("name") == _PLUGIN and isinstance(config, dict) and isinstance(config.get("id"), str):
                yield str(config["id"])


def _rows(value: object) -> list[dict[str, object]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []
