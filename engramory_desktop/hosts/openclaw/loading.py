"""What OpenClaw gives its model in the owner's private chat: the files of its workspace, wherever it is started."""

import os
from collections.abc import Mapping

from engramory_desktop.hosts.loading import Loaded, cut_middle, read
from engramory_desktop.hosts.openclaw.cutting import rule_for
from engramory_desktop.messages import say


def workspace_files(folder: str, room: Mapping[str, int]) -> list[Loaded]:
    """Return the files that `room` names, each cut to the number of characters that it gives."""
    files = []
    for name, most in room.items():
        if os.path.lexists(path := os.path.join(folder, name)):
            file = read(path, "memory" if name in ("MEMORY.md", "USER.md") else "instructions")
            lost = rule_for(name).left_out(file.data, most)
            if lost and lost[0] == 0:
                limit = say("OpenClaw's files share one limit (bootstrapTotalMaxChars).")
                files.append(file.ignored(say("{limit} No room is left for this file.", limit=limit)))
            elif lost and name == "AGENTS.md":
                files.append(_cut_instructions(file, most))
            else:
                limit = say("{agent} has room for {size:,} characters of it.", agent="OpenClaw", size=most)
                files.append(cut_middle(file, lost, limit))
    return files


def _cut_instructions(file: Loaded, most: int) -> Loaded:
    """AGENTS.md keeps less of its ends than the other files, to make room for a digest."""
    text = file.text.rstrip()
    head, tail = most * 45 // 100, len(text) - most * 15 // 100
    limit = say(
        "OpenClaw keeps its start and its end, and adds a digest of the rules between them, which is not counted."
    )
    return cut_middle(file, (len(text[:head].encode()), len(text[:tail].encode())), limit)
