"""The guard's predictions for OpenCode's edit tools, against what both real versions leave on the disk."""

import random

import pytest

from engramory_desktop.hosts.registry import read_call
from tests.support.hosts import run_opencode
from tests.support.sandbox import tree, write

pytestmark = pytest.mark.parametrize("version", [1, 2])
PATH_KEY = {1: "filePath", 2: "path"}
BLOCK = "start\n- the deploy runs on Fridays\n- tea, not coffee\nend\n"
EDITS = [
    ("a\nb\n", "a", "x\ny"),
    ("a\r\nb\r\n", "a\nb", "x\ny\nz"),
    ("a\r\nb\r\n", "b", "x\r\ny"),
    ("a\r\nb\r\n", "a\r\n", "a\n"),
    ("\ufeffa\nb\n", "a", "x"),
    ("a\na\n", "a", "x"),
    ("a\na\n", "a", "x\n$& $$ $1", True),
    ("a\nb\na\n", "a", "$` $'", True),
    ("a\nb\n", "a", "$& $$"),
    ("a\n", "a", "a"),
    ("a\n", "", "x"),
    (None, "", "x\n"),
    (None, "a", "x"),
    ("  a  \n\tb\nc\n", "a\nb\n", "x\n"),
    ("a  \r\nb\t\r\nc\r\n", "a\nb", "x\ny"),
    ("a \nb ", "a\nb\n", "x\n"),
    ("say “tea” — now\n", 'say "tea" - now', "x"),
    ("one   two\tthree four\n", "two three", "x"),
    ("one\ntwo\n", "one\\ntwo", "x"),
    ("one two three\n", "  two\n", "x"),
    (BLOCK, BLOCK.replace("Fridays", "Mondays"), "x\n"),
    (BLOCK, BLOCK.replace("- tea, not coffee", "?"), "x\n"),
    (BLOCK, "start\n- the deploy runs on Fridays\nend", "x"),
    (BLOCK, "start\nnothing\nalike\nend", "x"),
    (BLOCK + BLOCK.replace("tea", "gin"), BLOCK.replace("tea", "gon"), "x\n"),
]
WRITES = [(None, "x"), ("a\r\n", "x\ny\n"), ("\ufeffa\n", "x\r\n"), ("\ufeffa\n", "\ufeffx"), ("a\n", "")]
PATCHES = [
    (None, "*** Add File: {0}\n+x\n+y"),
    ("a\n", "*** Add File: {0}\n+x\n+"),
    (None, "*** Add File: {0}\n+x\nstray\n+y"),
    ("a\nb\n", "*** Update File: {0}\n@@\n a\n+x\n b"),
    ("a\nb\n", "*** Update File: {0}\n a\n+x"),
    ("a\r\nb\r\nc\r\n", "*** Update File: {0}\n@@\n b\n+x"),
    ("\ufeffa\nb", "*** Update File: {0}\n@@\n-a\n+x"),
    ("a\nb\na\n", "*** Update File: {0}\n@@ b\n-a\n+x"),
    ("a\nb\na\n", "*** Update File: {0}\n@@\n-a\n+x\n*** End of File"),
    ("a\n\nb\n", "*** Update File: {0}\n@@\n a\n\n b\n+x"),
    ("a\nb\n", "*** Update File: {0}\n@@\n+x\n@@\n-a\n+y"),
    ("a\nb\n", "*** Update File: {0}\n@@\n b\n+x\n "),
    ("  “a”…\n", '*** Update File: {0}\n@@\n "a"...\n+x'),
    ("a\n", "*** Update File: {0}\n@@\n-missing\n+x"),
    ("a\n", "*** Update File: {0}\n@@\n+x\n*** Update File: {0}\n@@\n+y"),
    ("a\n", "*** Update File: {0}\n@@\n+x\n*** Delete File: missing.md"),
    (None, "*** Add File: {0}\n+a\n*** Update File: {0}\n@@\n+x"),
    (None, "*** Update File: source.md\n*** Move to: {0}\n@@\n+x"),
]


def differential(sandbox, version, cases, **options):
    """A case is a file's text, and a function from the file's name to a call."""
    calls = [call(f"{number}.md") for number, (_, call) in enumerate(cases)]
    for number, (file, _) in enumerate(cases):
        if file is not None:
            write(sandbox.project / f"{number}.md", file)
    before = tree(sandbox.project)
    predicted = dict(before)
    for tool, arguments in calls:
        for one in read_call("opencode", tool, arguments, str(sandbox.project)).writes:
            path = (sandbox.project / one.path).resolve()
            if result := one.edit(before[path].decode() if path in before else None):
                predicted[path] = result.text().encode()
    assert not run_opencode(sandbox.env, sandbox.project, [calls], version=version, **options).script
    real = tree(sandbox.project)
    files = [sandbox.project / f"{number}.md" for number in range(len(cases))]
    rows = (
        (before.get(file), call, predicted.get(file), real.get(file)) for file, call in zip(files, calls, strict=True)
    )
    assert [row for row in rows if row[2] != row[3]] == []
    assert sum(before.get(file) != real.get(file) for file in files) > len(cases) / 5


def editing(version, file, old, new, every=False):
    return file, lambda name: (
        "edit",
        {PATH_KEY[version]: name, "oldString": old, "newString": new, "replaceAll": every},
    )


def writing(version, file, content, spelling="{}"):
    return file, lambda name: ("write", {PATH_KEY[version]: spelling.format(name), "content": content})


def patching(version, file, body, wrapper="{}"):
    def call(name):
        patch = wrapper.format(f"*** Begin Patch\n{body.format(name)}\n*** End Patch")
        return "apply_patch" if version == 1 else "patch", {"patchText": patch}

    return file, call


def test_write_and_edit(sandbox, version):
    draw = random.Random(1)
    texts = ["a", "f(a)", "f( a )", "字", "", "it’s a long line", "it's a long line", "a\\tb"]

    def text(most, ending="\n"):
        chosen = draw.choices(texts, k=draw.randint(1, most))
        joined = "".join(draw.choice(["", "", " "]) + one + draw.choice(["", "", " "]) + ending for one in chosen)
        return joined if draw.random() < 0.4 else joined.rstrip("\r\n")

    drawn = [(text(12, draw.choice(["\n", "\r\n"])), text(3), text(3), draw.random() < 0.5) for _ in range(100)]
    (sandbox.project / "deep/dir").mkdir(parents=True)
    (sandbox.project / "link").symlink_to(sandbox.project / "deep/dir")
    cases = [editing(version, *case) for case in EDITS + drawn] + [writing(version, *case) for case in WRITES]
    cases += [writing(version, "a\n", "x\n", spelling) for spelling in ("link/../{}", "~/src/shop/{}")]
    differential(sandbox, version, cases)


def test_patch(sandbox, version):
    write(sandbox.project / "source.md", "moved\n")
    cases = [patching(version, *case) for case in PATCHES]
    wrappers = ["cat <<'END'\n{}\nEND", "Here it is:\n{}", "\n{}\n\n"]
    cases += [patching(version, "a\n", "*** Update File: {0}\n@@\n+x", wrapper) for wrapper in wrappers]
    differential(sandbox, version, cases, model="gpt-5.5")
