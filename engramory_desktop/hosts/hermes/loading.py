"""What Hermes gives its model at the start: its SOUL.md, one instruction file of the project, and its memory."""

import os
import re

from engramory_desktop.hosts.agent_memory import positive
from engramory_desktop.hosts.loading import Loaded, cut_middle, existing, folders_from_root, read, value_at
from engramory_desktop.messages import say

_OWN_NAMES = (".hermes.md", "HERMES.md")  # Only these are also looked for above the cwd.
_OTHER_NAMES = ("AGENTS.md", "CLAUDE.md", ".cursorrules")
_SWITCHES = {"MEMORY.md": "memory_enabled", "USER.md": "user_profile_enabled"}
_LEAST_CHARACTERS, _MOST_CHARACTERS = 20_000, 500_000
_FRONTMATTER = re.compile(r"\A---.*?\n---\n*(?=.)", re.DOTALL)


def starting_files(home: str, cwd: str, settings: object) -> list[Loaded]:
    """Return what Hermes loads in `cwd`. `settings` is the content of the config.yaml in its `home`."""
    most = _most_characters(settings)
    files = [_fitted(read(path), most, "") for path in existing([home], ["SOUL.md"])]
    found = [read(path) for path in existing(folders_from_root(cwd)[::-1], _OWN_NAMES) + existing([cwd], _OTHER_NAMES)]
    chosen = next((file for file in found if file.text), None)
    for file in found:
        if file is chosen:
            files.append(_fitted(file, most, f"## {os.path.basename(file.path)}\n\n"))
        elif chosen and file.text:
            name = os.path.basename(chosen.path)
            files.append(file.ignored(say("Hermes reads one instruction file, and {name} comes first.", name=name)))
        else:
            files.append(file)
    for path in existing([os.path.join(home, "memories")], list(_SWITCHES)):
        file, is_off = read(path, "memory"), value_at(settings, "memory", _SWITCHES[os.path.basename(path)]) is False
        files.append(file.ignored(say("{agent}'s own memory is switched off.", agent="Hermes")) if is_off else file)
    return files


def _most_characters(settings: object) -> int:
    """Return the limit for one file. Unless it is set, it is 6% of the model's context, at four characters a token."""
    by_model = positive(value_at(settings, "model", "context_length"), default=1) * 4 * 6 // 100
    default = min(max(by_model, _LEAST_CHARACTERS), _MOST_CHARACTERS)
    return positive(value_at(settings, "context_file_max_chars"), default=default)


def _fitted(file: Loaded, most: int, heading: str) -> Loaded:
    """Keep seven tenths of the limit from the start of a long file, its heading included, and two from the end."""
    text = file.text.replace("\r\n", "\n").removeprefix("\ufeff").rstrip()
    if os.path.basename(file.path) in _OWN_NAMES:
        text = _FRONTMATTER.sub(lambda found: "\n" * found[0].count("\n"), text)  # Lines keep their numbers.
    file, start = file._replace(text=text), len(text) - len(text.lstrip())
    if len(heading) + len(text) - start <= most:
        return file
    head, tail = start + max(0, int(most * 0.7) - len(heading)), len(text) - int(most * 0.2)
    limit = say("Hermes cuts a file of more than {size:,} characters, or later with a larger model.", size=most)
    return cut_middle(file, (len(text[:head].encode()), len(text[:tail].encode())), limit)
