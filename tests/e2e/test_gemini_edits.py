"""The real Gemini CLI against a scripted model: what we predict of a write or an edit is what it writes."""

import random

from engramory_desktop.hosts.registry import read_call
from tests.support.hosts import run_gemini
from tests.support.sandbox import tree, write

LINE = "- [Tabs](tabs.md): prefers tabs in Go"
FILES = [
    f"a\n  {LINE}\nb\nc b\n",
    f"a\r\n\t{LINE}\r\nb\r\nc b\r\n",
    f"a\n{LINE} \nb\r\nc b",
    f"\ufeff{LINE}\n中文\nb\n",
]
CHANGES = [
    ("b\n", "x\n字", True),
    ("c b", "$&\r\n", False),
    (f"    {LINE}", "  one\n \n    two\nthree", False),
    ("- [Tabs] (tabs.md) :  prefers", "one\ntwo", False),
    (LINE.replace("prefers", "perfers"), "one\n两\n", False),
]
SPECIAL = [
    ("b b\n", "b", "x", False),
    ("a\n", "zz", "x", False),
    ("a\r\nb\n", "a", "a", False),
    ("a\n", "a\n", "", False),
    ("aa", "a", "\n", True),
    ("a\nb", "b", "", False),
    ("", "", "x", False),
    (None, "", "x\r\ny\n", False),
    (None, "a", "x", False),
    (" a\n\ta\nb\n", "a ", "x\ny", True),
    (" a\n\ta\nb\n", "a ", "x\ny", False),
    (" a\nb\n", "a ", "", False),
    (" a\nb\n", "a ", " ", False),
    (" a\nb\n", "a ", "x\n ", False),
    ("a\na\na\n", " a\n a", "x", True),
    ("a\n\nb\n", "\t", "x", False),
    ("lost\u2028kept\nx\ry\n a\n", "a ", "z", False),
    ("x\r f(a)\n  f (\na ) b\nc f(a)\n", "f( a)", "g\nh", True),
    ("ab c\n", "a b  c", "x", False),
    ("a b c\n", "ab  c", "x", False),
    ("say “q”\n", 'say "q"', "x", False),
    ("the user always says “hello” first\n", 'the user always says "hello" first', "x", False),
    ("0123456789\n", "012345678x", "x", False),
    ("0123456789\n", "01234567xx", "x", False),
    ("012345678\n", "01234567x", "x", False),
    ("😀😀😀😀😀\nb\n", "😀😀😀😀😁", "", False),
    ("用户喜欢在所有项目里使用制表符\r\nb\r\n", "用户喜欢在所有项目中使用制表符\n", "好\n", False),
    (f"{LINE} 1\n  {LINE} 2\n", f"{LINE} 3", "x\ny", True),
    (f"{LINE} 1\n  {LINE} 2\n", f"{LINE} 3", "x\ny", False),
    (f"{LINE} 11\n{LINE} 2\n{LINE} 3\n", f"{LINE} 2\n{LINE} 4", "x", False),
    ("a\n", "a", "// (Rest of  code ....)", False),
    ("a\nrest of ...\n", "a\nrest of ...", "b\nrest of ...", False),
]
WRITES = [(file, "一\ntwo\r\n\\n") for file in (*FILES, "", None)] + [("a\n", "x\n(unchanged code ...)\n")]
# The file, and how the call spells it.
SPELLINGS = [
    ("deep/dir/bare.md", "bare.md"),
    ("deep/dir/partial.md", "ir/partial.md"),
    ("deep/dir/other.md", "no/other.md"),
    ("deep/dir/dotted.md", "./dotted.md"),
    ("deep/dir/mention.md", "@mention.md"),
    ("deep/slash.md", "@/deep/slash.md"),
    ("@deep/literal.md", "@deep/literal.md"),
    ("deep/a b.md", "deep/a%20b.md"),
    ("deep/5%%20.md", "deep/5%%20.md"),
    ("up.md", "link/../up.md"),
    ("deep/end.md", "deep/end.md/"),
]


def replacing(path, old, new, every=False):
    arguments = {"file_path": path, "old_string": old, "new_string": new, "allow_multiple": every}
    return "replace", {**arguments, "instruction": "Edit."}


def differential(sandbox, cases):
    """A case is a file's name, its text, and a call."""
    for name, file, _ in cases:
        if file is not None:
            write(sandbox.project / name, file)
    before = tree(sandbox.project)
    predicted = dict(before)
    for *_, (tool, arguments) in cases:
        for one in read_call("gemini-cli", tool, arguments, str(sandbox.project)).writes:
            path = (sandbox.project / one.path).resolve()
            if result := one.edit(before[path].decode() if path in before else None):
                predicted[path] = result.text().encode()
    # From its 30th step Gemini asks a model whether it is looping, and retries for minutes until it gets JSON.
    settings = {"model": {"disableLoopDetection": True}}
    model = run_gemini(sandbox.env, sandbox.project, [call for *_, call in cases], settings=settings)
    assert not model.script
    real = {path: data for path, data in tree(sandbox.project).items() if ".gemini" not in path.parts}
    for name, *case in cases:
        assert predicted.get(sandbox.project / name) == real.get(sandbox.project / name), case
    assert predicted == real != before


def numbered(cases):
    return [(f"{number}.md", file, replacing(f"{number}.md", *change)) for number, (file, *change) in enumerate(cases)]


def test_replace(sandbox):
    differential(sandbox, numbered([(file, *change) for file in FILES for change in CHANGES] + SPECIAL))


def test_random_replacements(sandbox):
    draw = random.Random(1)
    texts = ["a", "f(a)", "f( a )", "字", "", LINE, LINE.replace("Go", "C")]

    def text(most):
        chosen = draw.choices(texts, k=draw.randint(1, most))
        joined = "".join(
            draw.choice(["", " ", "\t"]) + one + draw.choice(["\n", "\n", " \n", "\r\n"]) for one in chosen
        )
        return joined if draw.random() < 0.4 else joined.rstrip("\r\n")

    differential(sandbox, numbered((text(8), text(2), text(3), draw.random() < 0.7) for _ in range(120)))


def test_write_file_and_where_a_path_lands(sandbox):
    (sandbox.project / "deep/dir").mkdir(parents=True)
    (sandbox.project / "link").symlink_to(sandbox.project / "deep/dir")
    cases = [
        (f"{number}.md", file, ("write_file", {"file_path": str(sandbox.project / f"{number}.md"), "content": content}))
        for number, (file, content) in enumerate(WRITES)
    ]
    cases += [(name, "a\n", replacing(spelt, "a", "x\ny")) for name, spelt in SPELLINGS]
    cases += [
        ("deep/written.md", "a\n", ("write_file", {"file_path": "@written.md", "content": "x"})),
        ("deep/created.md", "a\n", replacing("created.md", "", "x")),
    ]
    differential(sandbox, cases)
