"""The real Codex against a scripted model: what we predict of a patch is what it writes."""

import random

import pytest

from engramory_desktop.hosts.registry import read_call
from tests.support.hosts import run_codex
from tests.support.sandbox import tree, write

FILES = [
    "a\nb\nc\nb\n",
    "a\r\nb\r\nc\r\nb\r\n",
    "a\r\nb\nc\r\nb\n",
    "a\nb\r\nc\r\nb",
    "\ufeffa\nb\n",
    "中文\r\nb\r\n\r\n",
]
CHUNKS = [
    "@@\n-b\n+字\n+y",
    "-a\n+x",
    "@@ c\n-b\n+xx",
    "@@\n-b\n+xx\n*** End of File",
    "@@ a\n+tail",
    "@@\n  a \n+x\n b\n@@\n-b",
    "@@\n-b\n+x\n",
]
SPECIAL = [
    ("", "+x"),
    ("", "-\n+x"),
    ("a\n", "-a"),
    ("a", " a"),
    ("a\n\n\n", "+x"),
    ("a\rb\r", "-b\n+x"),
    ("a\rb\nc\n", "-c\n+x"),
    ("a\nb\r", "-a\n+x"),
    ("a\rb", "+x"),
    ("a\r\r\nb\n", " a\n-\n+x"),
    ("a\rb\n\nc\n", "-b"),
    ("a\rb\n", "-a\rb\n+x"),
    ("a\nb\n", "-a\n+x\ry"),
    ("a\r\nb\r\n", "-a\n+x\ry\r \r"),
    ("a\n\nb\n", " a\n\r\r\n-b"),
    ("a\n\nb\n", " a\n\r\r\r\n-b"),
    ("a\nb\r\nc\r\n", "-a\n+x\n+y"),
    ("\ufeffa\nb\n", "-\ufeffa\n+x"),
    ("“a” — it’s\u3000b\n", '-"a" - it\'s b\n+x'),
    ('"a"\n', " “a”\n+x"),
    (" a\na \na\n", "-a\n+x"),
    (" a\na \n", "-a\n+x"),
    ("a\x1c\n", "-a\n+x"),
    ("a\u2028b\n", "-a\u2028b\n+x"),
    ("a\nb\n", "-a\n+x\n*** End of File"),
    ("a\nb\n", "-b\n+x\n@@\n-b\n+y\n*** End of File"),
    ("a\nb\n", "-b\n+x\n*** End of File\n\n@@\n+y"),
    ("a\nb\n", "-b\n*** End of File\n+x"),
    ("a\nb\n", "*** End of File\n-b"),
    ("a\nb\n", "@@ a\n@@ b\n+x"),
    ("a\nb\n", "@@ -1,2 +1,2 @@\n-a"),
    ("a\nb\n", "@@a\n-b"),
    ("a\nb\n", "@@  a \n-b"),
    ("a\nb\n", "@@ a\n-a"),
    ("a\nb\n", "-b\n@@\n-a"),
    ("a\nb\n", "+z\n@@\n-a\n@@\n b\n+y"),
    ("a\nb\n", "\n@@\n-b"),
    ("a\nb\n", "-a\n\n@@\n-b\n+x"),
    ("a\nb\n", "-a\nb"),
    ("a\nb\n", "-a\n@@"),
    ("a\nb\n", "-a\n\\ No newline at end of file"),
    ("a\nb\n", " b\n\n+x"),
    ("a\nb\n", "-a\n+x\r\r\n+y\r\r\r\n+z\r\r\r\r"),
    ("a\n*** Delete File: b\n", "-a\n *** Delete File: b"),
    (b"a\n\xff\n", "-a\n+x"),
]
UPDATE = "*** Update File: DIR/f\n-a\n+x\n+y\n"
ENVELOPES = [
    f"\n  *** Begin Patch \n  {UPDATE} *** End Patch \n\n",
    f"*** Begin Patch\n{UPDATE}*** End Patch\n".replace("\n", "\r\n"),
    *(f"<<{mark}\n*** Begin Patch\n{UPDATE}*** End Patch\nEOF\n" for mark in ("EOF", "'EOF'", '"EOF"', "END")),
    f"apply_patch <<'EOF'\n*** Begin Patch\n{UPDATE}*** End Patch\nEOF\n",
    f"*** Begin Patch\n{UPDATE}",
    f"*** Begin Patch\n{UPDATE}*** End Patch\nmore",
    f"*** Begin Patch\n\n{UPDATE}*** End Patch",
    f"*** Begin Patch\n{UPDATE}*** End Patch\n\n*** End Patch",
    f"*** Begin Patch\n{UPDATE}*** End Patch\n*** Begin Patch\n*** Delete File: DIR/g\n*** End Patch",
    f"```\n*** Begin Patch\n{UPDATE}*** End Patch\n```",
]
OPERATIONS = [
    "*** Add File: DIR/new/n\n+中文\n+",
    "*** Add File: DIR/g\n+x\n+y",
    "*** Add File: DIR/g",
    "*** Add File: DIR/n\n+x\r\n+y\r\r\n+z\r\r\r\n+a\rb\r\r\r\r",
    "*** Add File: DIR/n\n+x\n\n+y",
    "*** Add File: DIR/n\n+x\n",
    "*** Add File: DIR/n \n+x\n  *** Delete File: DIR/g",
    "*** Add File:  DIR/n\n+x",
    "*** Add File: DIR/no/../n%20\n+x",
    "*** Add File: DIR/link/../n\n+x",
    "*** Add File: ROOT/DIR/n\n+x",
    "*** Add File: file://ROOT/DIR/n\n+x",
    "*** Add File: ~/src/shop/DIR/n\n+x",
    "*** Update File: DIR/f/\n+x",
    "*** Update File: DIR/f\n*** Move to: DIR/new/n\n-a\n+x",
    "*** Update File: DIR/g\n*** Move to: DIR/f\n@@\n+x",
    "*** Update File: DIR/f\n*** Move to: DIR/g",
    "*** Update File: DIR/f\n*** Move to: DIR/f\n+x",
    "*** Update File: DIR/f\n*** Move to: DIR/g\n-zz",
    "*** Update File: DIR/no\n*** Move to: DIR/g\n+x",
    "*** Update File: DIR/f\n*** Move to: DIR/g\n+x\n*** Update File: DIR/g\n+y",
    "*** Update File: DIR/g\n+y\n*** Update File: DIR/f\n*** Move to: DIR/g\n+x",
    "*** Update File: DIR/f\n*** Move to: DIR/g\n+x\n*** Update File: DIR/g\n*** Move to: DIR/n\n+y",
    "*** Update File: DIR/f\n*** Move to: DIR/n\n+x\n*** Update File: DIR/n\n+y",
    "*** Delete File: DIR/g\n*** Update File: DIR/f\n*** Move to: DIR/g\n+x",
    "*** Delete File: DIR/f\n*** Add File: DIR/f\n+x",
    f"{UPDATE}*** Update File: DIR/./f\n+z",
    f"{UPDATE}*** Update File: DIR/g\n+z\n*** Add File: DIR/n\n+x",
    f"{UPDATE}*** Update File: DIR/g\n-zz",
    f"{UPDATE}*** Delete File: DIR/g",
    f"{UPDATE}*** Delete File: DIR/g\n-c",
    f"{UPDATE}*** Delete File: DIR/no",
    f"{UPDATE}*** Delete File: DIR/binary",
    f"{UPDATE}*** Delete File: DIR/deep",
]


def enveloped(body):
    return f"*** Begin Patch\n{body}\n*** End Patch\n"


def predict(patch, project, files):
    """The files that the patch writes, and those whose edit gives no text: these stay as they are, or go."""
    written, others = {}, []
    for one in read_call("codex", "apply_patch", {"command": patch}, str(project)).writes:
        path = (project / one.path).resolve()
        result = one.edit(files[path].decode("utf-8", "replace") if path in files else None)
        if result:
            written[path] = result.text().encode()
        else:
            others.append(path)
    return written, others


def differential(sandbox, cases):
    """Each case has a folder of its own, with its file as `f`."""
    patches = []
    for number, (file, patch) in enumerate(cases):
        folder = sandbox.project / f"case{number}"
        for name, content in {"f": file, "g": "c\r\nd\r\n", "binary": b"\xff", "deep/er/h": ""}.items():
            write(folder / name, content)
        if "link" in patch:
            (folder / "link").symlink_to(folder / "deep/er")
        patches.append(patch.replace("DIR", folder.name).replace("ROOT", str(sandbox.project)))
    before = tree(sandbox.project)
    predictions = [predict(patch, sandbox.project, before) for patch in patches]
    model = run_codex(sandbox.env, sandbox.project, [("apply_patch", patch) for patch in patches])
    assert not model.script
    changed = {path: data for path, data in tree(sandbox.project).items() if before.get(path) != data}
    gone = {path for path in before if not path.exists()}
    wrong = []
    for number, (written, others) in enumerate(predictions):
        # A space before a path is part of the folder's name.
        real = {path: data for path, data in changed.items() if f"case{number}" in map(str.lstrip, path.parts)}
        predicted = {path: data for path, data in written.items() if before.get(path) != data}
        gone -= set(others)
        if predicted != real:
            wrong.append((cases[number], predicted, real))
    assert not wrong, "\n".join(map(repr, wrong))
    assert not gone
    assert changed.keys() <= {path for written, _ in predictions for path in written}
    assert len(changed) > len(cases) // 4


def updates(pairs):
    return [(file, enveloped(f"*** Update File: DIR/f\n{chunks}")) for file, chunks in pairs]


def test_chunks(sandbox):
    differential(sandbox, updates([(file, chunks) for file in FILES for chunks in CHUNKS] + SPECIAL))


def test_envelopes_and_operations(sandbox):
    differential(sandbox, [("a\nb\n", patch) for patch in ENVELOPES + list(map(enveloped, OPERATIONS))])


@pytest.mark.parametrize("endings", [["\n", "\r\n"], ["\n", "\r\n", "\r"]], ids=["usual endings", "lone CR"])
def test_random_chunks(sandbox, endings):
    draw = random.Random(1)
    marked = [" a", "-a", "-字", " 字", "+x", "+y", "+", "-", " ", "", "@@", "@@ a", "*** End of File"]

    def file():
        return "".join(draw.choice(["a", "a", " a", "字", ""]) + draw.choice(endings) for _ in range(6))

    differential(sandbox, updates((file(), "\n".join(draw.choices(marked, k=draw.randint(2, 4)))) for _ in range(40)))
