"""What Claude Code gives its model at the start: the user's files, those of every folder down to the cwd, its memory.

A folder gives its CLAUDE.md, its rules and its CLAUDE.local.md, each followed by what it imports. AGENTS.md is read
only if no folder has a CLAUDE.md with something in it.
"""

import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from engramory_desktop.files.paths import is_within, resolve, shorten
from engramory_desktop.files.reading import MIB, read_json_object
from engramory_desktop.hosts.claude_code.imports import imports_in, is_text, is_understood
from engramory_desktop.hosts.claude_code.measure import counted_lines
from engramory_desktop.hosts.claude_code.memory import ClaudeMemory, settings_files, state_file
from engramory_desktop.hosts.loading import (
    MOST_FILES,
    Kind,
    Loaded,
    Loading,
    existing,
    folders_down_to,
    folders_from_root,
    read,
    same_as,
    strings,
    up_to_limit,
    value_at,
)
from engramory_desktop.messages import Message, say
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.fields import read_fields
from engramory_desktop.store.projects import main_checkout

_MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": r"C:\Program Files\ClaudeCode"}
_MANAGED = _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")  # Where an organisation puts its instructions.
_MAX_BYTES = 4 * MIB
_MOST_HOPS = 4
_AGENTS_PLUGINS = ("cc-plugin-agents-md@builtin", "agents-md@builtin")


class ClaudeLoading(Loading):
    def instruction_files(self) -> list[str]:
        return [path for path, _ in self._candidates]

    def loaded(self) -> list[Loaded]:
        files = up_to_limit(self._instructions())
        loaded = {file.path for file in files if file.text}
        # A file that is ignored in one place and imported in another is listed once.
        once = {file.path: file for file in files if file.text or file.path not in loaded}
        return [*once.values(), *self._memory()]

    def _instructions(self) -> Iterator[Loaded]:
        first: dict[str, str] = {}  # The path under which each real file was loaded.
        for path, kind in self._candidates:
            if reason := self._why_left_out(path, kind):
                yield Loaded(path, kind).ignored(reason)
            else:
                yield from self._with_imports(path, kind, first, may_leave=not self._is_projects(path))

    def _with_imports(
        self, path: str, kind: Kind, first: dict[str, str], *, may_leave: bool, hops: int = 0
    ) -> Iterator[Loaded]:
        """Yield a file, then its imports. Without `may_leave`, those outside the cwd need the user's approval."""
        file, real = Loaded(path, kind), resolve(path)
        if real in first:
            yield same_as(file, first[real])
            return
        if reason := self._why_not_followed(path, kind, hops, may_leave):
            yield file.ignored(reason)
            return
        file = read(path, kind)
        if len(file.data) + file.unread_bytes > _MAX_BYTES:
            file = file.ignored(
                say("{agent} skips a file of more than {size:,} bytes.", agent="Claude Code", size=_MAX_BYTES)
            )
        if not file.text:
            yield file
            return
        first[real] = path
        text = "\n".join(line for _, line in counted_lines(file.data))
        if kind == "rule" and (patterns := _patterns(file.text)):
            yield file.ignored(
                say("It is loaded later, when the agent reads a file that matches {paths}.", paths=patterns)
            )
        elif text:
            yield file._replace(text=text)
        else:
            yield file.ignored(say("It holds only frontmatter or comments, which Claude Code leaves out."))
        for imported, name in imports_in(text, os.path.dirname(real)).items():
            if is_understood(name):
                yield from self._with_imports(imported, "import", first, may_leave=may_leave, hops=hops + 1)
            else:
                reason = say("Claude Code does not take this name for an import. Write @./{name} instead.", name=name)
                yield Loaded(imported, "import").ignored(reason)

    def _why_not_followed(self, path: str, kind: Kind, hops: int, may_leave: bool) -> Message | None:
        if any(_matches(one, pattern) for pattern in self._excluded for one in (path, resolve(path))):
            return say("The setting {key} leaves it out.", key="claudeMdExcludes")
        if hops > _MOST_HOPS:
            return say("{agent} follows imports only {count} deep.", agent="Claude Code", count=_MOST_HOPS)
        if not is_text(path):
            return say("Claude Code imports only text files, and does not know this ending.")
        is_reached_from_afar = kind == "import" or (kind == "rule" and resolve(path) != path)
        is_outside = os.path.exists(path) and not is_within(resolve(path), self.cwd)
        if is_reached_from_afar and is_outside and not (may_leave or self._has_approved_imports):
            return say("It lies outside the working folder, and you have not allowed such imports in Claude Code.")
        return None

    def _why_left_out(self, path: str, kind: Kind) -> Message | None:
        """Say why a file is not even opened."""
        if self._mode == "managed-only" and not is_within(path, _MANAGED):
            return say("The setting {key} leaves it out.", key="instructionFiles")
        if self._is_main_checkouts(path):
            return say("It belongs to the checkout around this worktree.")
        if os.path.basename(path) != "AGENTS.md" or kind == "rule":
            return None
        if self._mode == "claude-md":
            return say("The setting {key} leaves it out.", key="instructionFiles")
        if self._mode == "claude-md-and-agents-md" or self._first_claude_md is None:
            return None
        return say(
            "Claude Code ignores AGENTS.md because {path} exists. To load both, import it there with an @ line.",
            path=shorten(self._first_claude_md),
        )

    def _memory(self) -> list[Loaded]:
        memory = ClaudeMemory()
        path = os.path.join(memory.project_store(self.homes, self.cwd, self.environ), memory.index_name)
        if not os.path.lexists(path):
            return []
        file = read(path, "memory")
        if not memory.is_switched_on(self.homes, self.cwd, self.environ):
            return [file.ignored(say("{agent}'s own memory is switched off.", agent="Claude Code"))]
        if not file.text:
            return [file]
        lines, cut = counted_lines(file.data), cap_for(Settings(), memory.cap).cut_line(file.data)
        text = "\n".join(line for number, line in lines if cut is None or number < cut)
        if cut is None:
            return [file._replace(text=text)]
        most_lines, most_characters = memory.cap.lines.most, memory.cap.characters.most
        limit = say("Claude Code loads {lines} lines and {size:,} characters.", lines=most_lines, size=most_characters)
        reason = say("{limit} This file is lost from line {line} on.", limit=limit, line=cut)
        return [file.cut_to(text or lines[0][1][:most_characters], reason)]

    def _is_projects(self, path: str) -> bool:
        return not is_within(path, self.home)

    def _is_main_checkouts(self, path: str) -> bool:
        """Say whether a committed file lies above a worktree that is inside its main checkout, and so has a twin."""
        root, main = self._roots
        is_above = is_within(root, main) and is_within(path, main) and not is_within(path, root)
        return is_above and self._is_projects(path) and os.path.basename(path) != "CLAUDE.local.md"

    @cached_property
    def _candidates(self) -> list[tuple[str, Kind]]:
        found: dict[str, Kind] = {}

        def add(paths: list[str], kind: Kind = "instructions") -> None:
            found.update({path: kind for path in paths if path not in found})

        for folder, rules in ((_MANAGED, os.path.join(".claude", "rules")), (self.home, "rules")):
            add(existing([folder], ["CLAUDE.md"]))
            add(_rules_in(os.path.join(folder, rules)), "rule")
        for folder in folders_down_to(self.cwd)[1:]:
            add(existing([folder], ["CLAUDE.md", ".claude/CLAUDE.md"]))
            add(_rules_in(os.path.join(folder, ".claude", "rules")), "rule")
            add(existing([folder], ["CLAUDE.local.md", "AGENTS.md", ".claude/AGENTS.md"]))
        return list(found.items())

    @cached_property
    def _first_claude_md(self) -> str | None:
        """The nearest file of the project that hides AGENTS.md."""
        for path, kind in reversed(self._candidates):
            is_named_so = kind == "instructions" and os.path.basename(path) != "AGENTS.md"
            if not is_named_so or not self._is_projects(path) or is_within(path, _MANAGED):
                continue
            if not self._is_main_checkouts(path) and next(self._with_imports(path, kind, {}, may_leave=False)).text:
                return path
        return None

    @cached_property
    def _roots(self) -> tuple[str, str]:
        root = folders_from_root(self.cwd)[0]
        return root, main_checkout(root)

    @cached_property
    def _settings(self) -> list[dict[str, Any]]:
        """The content of each settings file, the user's last."""
        return [read_json_object(path) for path in settings_files(self.home, self.cwd)]

    @cached_property
    def _excluded(self) -> list[str]:
        return [pattern for settings in self._settings for pattern in strings(settings.get("claudeMdExcludes"))]

    @cached_property
    def _mode(self) -> object:
        plugins = self._settings[-1].get("pluginConfigs")
        modes = (value_at(plugins, name, "options", "instructionFiles") for name in _AGENTS_PLUGINS)
        return next(filter(None, modes), None)

    @cached_property
    def _has_approved_imports(self) -> bool:
        project = value_at(read_json_object(state_file(self.homes)), "projects", self._roots[1].replace(os.sep, "/"))
        return value_at(project, "hasClaudeMdExternalIncludesApproved") is True


def _rules_in(top: str) -> list[str]:
    """List the markdown files below a folder in the order that the disk gives them, as Claude Code does."""
    rules: list[str] = []
    waiting, seen = [top] if os.path.isdir(top) else [], set[str]()
    while waiting and len(rules) <= MOST_FILES and len(seen) <= MOST_FILES:
        path = waiting.pop()
        if not os.path.isdir(path):
            if path.endswith(".md"):
                rules.append(path)
        elif (real := resolve(path)) not in seen:
            seen.add(real)
            try:
                waiting += [os.path.join(path, name) for name in reversed(os.listdir(path))]
            except OSError:
                continue
    return rules


def _patterns(rule: str) -> str:
    """Return the files to which a rule's frontmatter limits it, or nothing if it holds for all."""
    value = read_fields(rule.removeprefix("\ufeff")).values.get("paths", "")
    patterns = [word for word in re.findall(r"(?:[^\s,\[\]\"'{]|\{[^{}]*\})+", value) if word != "-"]
    return "" if all(pattern.removesuffix("/**") == "**" for pattern in patterns) else ", ".join(patterns)


def _matches(path: str, pattern: str) -> bool:
    """Match a whole path against a glob in which `**` stands for any number of folders."""
    parts = path.replace(os.sep, "/").split("/")
    reached = {0}  # How many parts of the path the pattern so far can have matched.
    for word in pattern.split("/"):
        if word == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], word)}
    return len(parts) in reached
