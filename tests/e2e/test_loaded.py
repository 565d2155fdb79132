"""Every line of every file holds a marker word. A real host's request must hold just those that `loaded` predicts."""

import json
import re
from itertools import count
from pathlib import Path

import pytest

from engramory_desktop.service.facade import Service
from tests.support import quick
from tests.support.hosts import (
    approve_codex_hooks,
    name_of,
    run_claude,
    run_codex,
    run_dsh,
    run_gemini,
    run_opencode,
    run_opencode_2,
)
from tests.support.repositories import git, make_repository
from tests.support.sandbox import write

RUNS = {
    "claude-code": run_claude,
    "codex": run_codex,
    "gemini-cli": run_gemini,
    "dsh": run_dsh,
    "opencode": run_opencode,
    "opencode 2": run_opencode_2,
}
USER_FILES = [
    ".claude/CLAUDE.md",
    ".claude/rules/style.md",
    ".codex/AGENTS.md",
    ".gemini/GEMINI.md",
    ".dsh/AGENTS.md",
    ".agents/AGENTS.md",
    ".config/opencode/AGENTS.md",
]
FOLDER_FILES = [
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".claude/rules/one.md",
    ".claude/rules/deep/two.md",
    "AGENTS.md",
    "AGENTS.local.md",
    "GEMINI.md",
    "CONTEXT.md",
]
MARKER = re.compile(r"ZQ\d{6}")
WARNING = re.compile(r'(starting at line (\d+) \(".*?"\))')


class Trial:
    """A scratch home with a repository, in whose `api` folder the host starts."""

    def __init__(self, sandbox, host):
        quick.needs("a real host")
        self.sandbox, self.host, self.home = sandbox, name_of(host), sandbox.home
        self._run = RUNS[host]
        if host == "opencode 2":  # As if it had run before, which tells the app the version.
            write(self.home / ".local/share/opencode/log/opencode.log", 'message="cli starting" version=2.2.5\n')
        self.root = make_repository(sandbox.project)
        self.cwd = self.root / "api"
        self.cwd.mkdir()
        self._numbers = count()

    def mark(self, path, lines=2, filler="", before="", after="", ending="\n"):
        body = "".join(f"ZQ{next(self._numbers):06} {filler}.{ending}" for _ in range(lines))
        return write(path, f"{before}{body}\n{after}")

    def link(self, path, target):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def connect(self):
        done = self.sandbox.run("engramory", "connect", self.host)
        assert done.returncode == 0, done.stderr

    def check(self):
        """Compare the prediction with the request, and return each file's state by its path below the home folder."""
        done = self.sandbox.run("engramory", "loaded", "--cwd", self.cwd, "--host", self.host, "--json")
        assert done.returncode == 0, done.stderr
        (printed,) = json.loads(done.stdout)["hosts"]
        (start,) = Service(self.sandbox.env).agent_starts(str(self.cwd), self.host)
        assert [(file["path"], file["state"]) for file in printed["files"]] == [(i.path, i.state) for i in start.items]

        model = self._run(self.sandbox.env, self.cwd)
        # Codex may also start an agent that tends its memory, whose request can come first.
        request = next(
            text for text in map(model.heard, range(len(model.requests))) if "Memory Writing Agent" not in text
        )
        for warning, line in WARNING.findall(request):  # Claude Code quotes the start of the first line that it cuts.
            assert any(f"lost from line {line} on" in str(item.reason) for item in start.items)
            request = request.replace(warning, "")
        heard, expected = MARKER.findall(request), [word for i in start.items for word in MARKER.findall(i.text)]
        assert sorted(heard) == sorted(expected), self._differences(heard, expected)
        firsts = {word for item in start.items for word in MARKER.findall(item.text)[:1]}
        assert [word for word in heard if word in firsts] == [word for word in expected if word in firsts]
        for item in start.items:
            assert item.state == "loaded" or item.reason
            if item.state == "cut" and item.kind == "instructions":  # The cut is right to the letter.
                whole = Path(item.path).read_bytes().decode().removeprefix("\ufeff")
                kept = item.text.removeprefix("\ufeff")
                assert kept.strip() in request
                assert whole[: len(kept) + 2].strip() not in request
        paths = ((Path(item.path), item.state) for item in start.items)
        return {path.relative_to(self.home).as_posix() if path.is_absolute() else str(path): it for path, it in paths}

    def _differences(self, heard, expected):
        odd = set(heard) ^ set(expected)
        files = {path: odd & {*MARKER.findall(path.read_text())} for path in self.home.rglob("*.md") if path.is_file()}
        return {
            str(path): (len(words), "heard" if words & set(heard) else "not") for path, words in files.items() if words
        }


@pytest.fixture
def trial(sandbox, host):
    return Trial(sandbox, host)


def only(host):
    return pytest.mark.parametrize("host", [host])


@pytest.mark.parametrize("connected", [False, True], ids=["alone", "connected"])
@pytest.mark.parametrize("host", RUNS)
def test_the_request_holds_what_is_predicted(trial, sandbox, host, connected):
    for name in USER_FILES:
        trial.mark(trial.home / name)
    for folder in (trial.root.parent, trial.root, trial.cwd, trial.cwd / "below", trial.root / "beside"):
        for name in FOLDER_FILES:
            trial.mark(folder / name)
    trial.mark(trial.root / "AGENTS.override.md")
    trial.mark(sandbox.claude_memory() / "MEMORY.md", 230)
    trial.mark(sandbox.claude_memory() / "note.md")
    write(trial.home / ".gemini/projects.json", json.dumps({"projects": {str(trial.cwd): "api"}}))
    write(trial.home / ".gemini/tmp/api/.project_root", str(trial.cwd))
    trial.mark(trial.home / ".gemini/tmp/api/memory/MEMORY.md", 230)
    trial.mark(trial.home / ".codex/memories/memory_summary.md")
    trial.mark(sandbox.global_store / "MEMORY.md", 210)
    trial.mark(trial.root / ".engramory-memory/MEMORY.md")
    if connected:
        trial.connect()
    if connected and host == "codex":
        approve_codex_hooks(trial)
    states = trial.check()
    assert states[".dsh/.engramory-memory/MEMORY.md"] == ("cut" if connected else "ignored")
    assert states["src/shop/.engramory-memory/MEMORY.md"] == ("loaded" if connected else "ignored")
    assert ("engramory:rules" in states) == connected


@pytest.mark.parametrize("host", RUNS)
def test_large_files(trial, host):
    for name in USER_FILES:
        trial.mark(trial.home / name, 400, "用户" * 8)
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        trial.mark(trial.root / name, 1500, "项目 project", before="\ufeff", ending="\r\n")
        trial.mark(trial.cwd / name, 20)
    states = trial.check()
    if host == "codex":
        assert (states["src/shop/AGENTS.md"], states["src/shop/api/AGENTS.md"]) == ("cut", "ignored")
    if host == "dsh":
        assert (states["src/shop/AGENTS.md"], states["src/shop/CLAUDE.md"]) == ("ignored", "loaded")


@pytest.mark.parametrize("host", RUNS)
def test_imports(trial, host):
    names = ["part.md", "fenced.md", "quoted.md", "bold.md", "notes.txt", "x.png", "中文.md", "../up.md", "sentence.md"]
    for name in names:
        trial.mark(trial.cwd / name)
    for hop in range(1, 8):
        trial.mark(trial.cwd / f"hop{hop}.md", after=f"@hop{hop + 1}.md\n")
    trial.mark(trial.home / "far.md")
    trial.mark(trial.home / "mine.md")
    imports = (
        "@part.md and @./part.md `@quoted.md` **@bold.md** @team @missing.md @hop1.md @notes.txt @x.png @中文.md\n\n"
        f"```\n@fenced.md\n```\n\n- @../up.md\n- @~/far.md @{trial.home}/far.md\n\nSee @sentence.md.\n"
    )
    for name in ("CLAUDE.md", "AGENTS.md", "GEMINI.md"):
        trial.mark(trial.cwd / name, after=imports)
    for name in USER_FILES:
        trial.mark(trial.home / name, after="@~/mine.md\n")
    states = trial.check()
    if host in ("claude-code", "gemini-cli"):
        assert states["src/shop/api/hop4.md"] == "loaded"
        assert states["src/shop/api/missing.md"] == states["far.md"] == "ignored"


@pytest.mark.parametrize("host", RUNS)
def test_links_and_empty_files(trial, host):
    trial.mark(trial.cwd / "AGENTS.md")
    for name in ("CLAUDE.md", "GEMINI.md"):
        trial.link(trial.cwd / name, "AGENTS.md")
    trial.link(trial.cwd / "CLAUDE.local.md", "nothing.md")
    trial.link(trial.cwd / "AGENTS.override.md", "nothing.md")
    trial.link(trial.root / "GEMINI.md", "api/AGENTS.md")
    trial.link(trial.cwd / ".claude/rules/far.md", trial.mark(trial.home / "far.md"))
    trial.link(trial.home / ".claude/rules/mine.md", trial.mark(trial.home / "mine.md"))
    trial.mark(trial.root / "AGENTS.md")
    write(trial.root / "AGENTS.override.md", "\n")
    write(trial.home / ".codex/AGENTS.override.md", "")
    trial.mark(trial.home / ".codex/AGENTS.md")
    (trial.root / "CLAUDE.md").mkdir()
    assert "loaded" in trial.check().values()


@only("claude-code")
@pytest.mark.parametrize(
    ("claude_md", "mode", "state"),
    [
        (None, None, "loaded"),
        ("", None, "loaded"),
        ("<!-- Nothing yet. -->\n", None, "loaded"),
        ("Be brief.", None, "ignored"),
        ("Be brief.", "claude-md-and-agents-md", "loaded"),
        (None, "claude-md", "ignored"),
        ("Be brief.", "managed-only", "ignored"),
        ("@shop/api/AGENTS.md", None, "loaded"),
    ],
)
def test_when_claude_code_reads_agents_md(trial, claude_md, mode, state):
    trial.mark(trial.home / ".claude/CLAUDE.md")
    trial.mark(trial.cwd / "AGENTS.md", after="@part.md\n")
    trial.mark(trial.cwd / "part.md")
    trial.mark(trial.root / "AGENTS.md", after="@outside.md\n")
    trial.mark(trial.root / "outside.md")
    if claude_md is not None:
        write(trial.root.parent / "CLAUDE.md", claude_md)
    if mode:
        plugins = {"agents-md@builtin": {"options": {"instructionFiles": mode}}}
        write(trial.home / ".claude/settings.json", json.dumps({"pluginConfigs": plugins}))
    assert trial.check()["src/shop/api/AGENTS.md"] == state


@only("claude-code")
def test_claude_codes_rules_and_settings(trial, sandbox):
    rules = trial.cwd / ".claude/rules"
    fronts = ['paths:\n  - "src/**"', "paths: '*.{ts,js}'", 'paths: ["a/*", "b/*"]', 'paths: "**"', "paths: []", "a: b"]
    for number, front in enumerate(fronts):
        trial.mark(rules / f"{number}.md", before=f"---\n{front}\n---\n")
    trial.mark(rules / "saved.md", before="\ufeff---\r\npaths: a/*.py\r\n---\r\n", after="@../../part.md")
    trial.mark(trial.cwd / "part.md")
    trial.mark(rules / "excluded.md")
    trial.mark(trial.cwd / "CLAUDE.md", before="<!-- ZQ999999 -->\n\n", after="@~/far.md")
    trial.mark(trial.home / "far.md")
    trial.mark(trial.root / "CLAUDE.md", 1, "x" * 4_200_000)
    trial.mark(trial.home / "mem/MEMORY.md", 150, "x" * 200, before="@beside.md\n")
    trial.mark(trial.home / "mem/beside.md")
    settings = {"claudeMdExcludes": ["**/rules/exc*.md"], "autoMemoryDirectory": str(trial.home / "mem")}
    write(trial.home / ".claude/settings.json", json.dumps(settings))
    approval = {"projects": {str(trial.root): {"hasClaudeMdExternalIncludesApproved": True}}}
    write(trial.home / ".claude.json", json.dumps(approval))
    states = trial.check()
    assert (states["far.md"], states["mem/MEMORY.md"], states["src/shop/CLAUDE.md"]) == ("loaded", "cut", "ignored")


@only("claude-code")
def test_a_worktree_inside_its_checkout(trial):
    trial.cwd = trial.root / ".claude/worktrees/fix"
    git(trial.root, "worktree", "add", trial.cwd)
    for folder in (trial.root, trial.cwd):
        for name in FOLDER_FILES:
            trial.mark(folder / name)
    assert trial.check()["src/shop/CLAUDE.md"] == "ignored"


@only("codex")
@pytest.mark.parametrize(("trust", "state"), [("trusted", "cut"), ("untrusted", "ignored")])
def test_codexs_settings(trial, trust, state):
    config = (
        'project_doc_fallback_filenames = ["CLAUDE.md"]\nproject_doc_max_bytes = 500\n'
        'developer_instructions = "ZQ999999"\nmodel_instructions_file = "base.md"\n'
        f'[projects.{json.dumps(str(trial.root))}]\ntrust_level = "{trust}"\n'
    )
    write(trial.home / ".codex/config.toml", config)
    write(trial.root / ".codex/config.toml", "project_doc_max_bytes = 1000\n")
    for name in ("base.md", "AGENTS.md", "AGENTS.override.md"):
        trial.mark(trial.home / ".codex" / name)
    trial.mark(trial.root / "CLAUDE.md", 60)
    trial.mark(trial.cwd / "AGENTS.md", 60, "中文")
    assert trial.check()["src/shop/api/AGENTS.md"] == state


@only("codex")
@pytest.mark.parametrize("use", [True, False])
def test_codexs_summary_loses_its_middle(trial, use):
    config = 'developer_instructions = "ZQ999999"\n[memories]\ngenerate_memories = false\n'
    write(trial.home / ".codex/config.toml", f"features.memories = true\n{config}use_memories = {json.dumps(use)}\n")
    trial.mark(trial.home / ".codex/memories/memory_summary.md", 900, "摘要", before="v1\n")
    trial.mark(trial.home / ".codex/memories/MEMORY.md")
    trial.mark(trial.cwd / "AGENTS.md")
    states = trial.check()
    assert states[".codex/memories/memory_summary.md"] == ("cut" if use else "ignored")
    assert states[".codex/memories/MEMORY.md"] == "ignored"


@only("gemini-cli")
def test_geminis_settings_and_extensions(trial):
    write(trial.home / ".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}} // Shared with Codex.')
    for folder in (trial.home / ".gemini", trial.root, trial.cwd):
        for name in ("AGENTS.md", "GEMINI.md", "CLAUDE.md"):
            trial.mark(folder / name)
    extensions = trial.home / ".gemini/extensions"
    for name in ("on", "off"):
        write(extensions / name / "gemini-extension.json", json.dumps({"name": name, "version": "1.0.0"}))
        trial.mark(extensions / name / "GEMINI.md")
    write(extensions / "extension-enablement.json", json.dumps({"off": {"overrides": [f"!{trial.home}/*"]}}))
    states = trial.check()
    assert states["src/shop/AGENTS.md"] == states[".gemini/extensions/on/GEMINI.md"] == "loaded"


@only("dsh")
@pytest.mark.parametrize(("most", "broader"), [(None, USER_FILES), (2000, [])])
def test_dsh_cuts_the_last_file(trial, most, broader):
    for name in broader:
        trial.mark(trial.home / name)
    if most:
        rows = [{"id": "agent-instructions", "config": {"maxBytes": most}}]
        write(trial.home / ".dsh/cordis.patch.yml", json.dumps(rows))
    trial.mark(trial.cwd / "AGENTS.md", 4000, "abcdefghij")
    trial.mark(trial.cwd / "CLAUDE.md", 1, "x" * 1_100_000)
    assert trial.check()["src/shop/api/AGENTS.md"] == "cut"


@pytest.mark.parametrize("host", ["opencode", "opencode 2"])
def test_opencodes_fallbacks_and_listed_files(trial, host):
    for file in (trial.home / ".claude/CLAUDE.md", trial.root / "CLAUDE.md", trial.cwd / "CONTEXT.md"):
        trial.mark(file)
    for file in (trial.home / "mine.md", trial.root / "docs/deep/style.md", trial.cwd / "rules.md"):
        trial.mark(file)
    write(trial.home / ".config/opencode/opencode.jsonc", '{"instructions": ["~/mine.md",], // Mine.\n}')
    write(trial.root / "opencode.json", json.dumps({"instructions": ["docs/**/*.md", "rules.md", "missing.md"]}))
    states = trial.check()
    assert states["mine.md"] == states["src/shop/docs/deep/style.md"] == states["src/shop/api/rules.md"] == "loaded"
    assert states["src/shop/CLAUDE.md"] == ("loaded" if host == "opencode" else "ignored")
