"""Stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them."""

import json
from pathlib import Path

import pytest

from engramory_desktop.store.pointers import find_pointers
from tests.conftest import OUTSIDE_STORES
from tests.support.sandbox import write

FOLDER = Path(OUTSIDE_STORES).resolve()
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
FORMS = {
    "plain": lambda data: data,
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"),
    "both": lambda data: FORMS["bom"](FORMS["crlf"](data)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", EXPECTED)
def test_a_store_reads_as_expected(sandbox, name, form):
    copy, expected = sandbox.root / name, EXPECTED[name]
    for file in (FOLDER / name).rglob("*.md"):
        write(copy / file.relative_to(FOLDER / name), FORMS[form](file.read_bytes()))
    store, original = sandbox.status(copy, FOLDER / name)["stores"]
    notes, index = store["notes"], store["index"]
    targets = {
        pointer.target for pointer in find_pointers((copy / "MEMORY.md").read_text("utf-8-sig")) if not pointer.wiki
    }

    assert (index["lines"], index["state"]) == (expected["lines"], expected["state"])
    assert {note["file"]: note["type"] for note in notes} == expected["types"]
    assert sorted(note["file"] for note in notes if not note["indexed"]) == sorted(expected["unindexed"])
    assert sorted(target for target in targets if not (copy / target).exists()) == sorted(expected["dangling"])
    assert [(n["name"], n["description"]) for n in notes] == [(n["name"], n["description"]) for n in original["notes"]]
    assert not [note for note in notes if "problem" in note]
    if form == "plain":
        assert (index["bytes"], index["cutLine"]) == (expected["bytes"], expected["cutLine"])
        assert sorted(n["file"] for n in notes if n["indexed"] and not n["visible"]) == sorted(expected["pastCut"])
