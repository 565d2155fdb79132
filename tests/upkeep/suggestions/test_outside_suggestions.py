"""Suggestions on stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them.

Run as a module, it prints the pairs that the stores' paragraphs raise when each is taken as a note, to be labelled.
"""

import re
import shutil

import pytest

from engramory_desktop.store.fields import body_of
from engramory_desktop.upkeep.suggestions.lookalikes import Lookalikes
from tests.store.test_outside_stores import EXPECTED, FOLDER
from tests.support.sandbox import write
from tests.support.suggestions import suggested
from tests.upkeep.suggestions.test_comparing import read


@pytest.mark.parametrize("name", EXPECTED)
def test_a_store_raises_nothing_until_a_note_is_saved_twice(sandbox, service, name):
    store = shutil.copytree(FOLDER / name, sandbox.root / name)
    sandbox.configure(stores=[store])
    assert suggested(service) == []
    files = sorted(EXPECTED[name]["types"])[::4]
    for file in files:
        write(store / f"{file}.again.md", (store / file).read_bytes() + b"\nThis came up again today.\n")
    pairs = [sorted(one.note.file for one in suggestion.notes) for suggestion in suggested(service)]
    assert sorted(pairs) == [[file, f"{file}.again.md"] for file in files]


def paragraphs():
    """Each distinct paragraph and list item, but for headings, tables, code, cross-references and lead-ins to lists."""
    found = {}
    for file in sorted(file for name in EXPECTED for file in (FOLDER / name).rglob("*.md")):
        if file.name != "MEMORY.md" or len([*file.parent.iterdir()]) == 1:
            for part in re.split(r"\n\s*\n|\n(?=\s*[-*] |\d+\. )", body_of(file.read_text("utf-8"))):
                text = re.sub(r"^(Why|How to apply):?\*\*:?\s*", "", " ".join(part.split()).lstrip("-* "))
                if len(text) >= 15 and not re.match(r"#|\||```|See |Related|相关|\[|.*[:：]$", text):
                    found.setdefault(text, file.stem)
    return [read(re.split(r"(?<=[.。])\s", text)[0][:200], text, name) for text, name in found.items()]


if __name__ == "__main__":
    notes = paragraphs()
    print(f"{len(notes)} paragraphs")
    for number, (one, other, related) in enumerate(Lookalikes(notes).pairs(lambda *_: True), 1):
        print(f"{number}. {related}\n   {one.body}\n   {other.body}")
