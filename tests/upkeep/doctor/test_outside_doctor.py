"""The doctor on stores kept by real agents. Collected only when ENGRAMORY_TEST_STORES names a folder of them."""

import pytest

from tests.store.test_outside_stores import EXPECTED, FOLDER, FORMS
from tests.support.sandbox import write
from tests.upkeep.doctor.test_doctor import examine
from tests.upkeep.doctor.test_fixes import mend


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", EXPECTED)
def test_the_problems_are_exactly_those_expected(sandbox, name, form):
    copy, expected = sandbox.root / name, EXPECTED[name]
    for file in (FOLDER / name).rglob("*.md"):
        write(copy / file.relative_to(FOLDER / name), FORMS[form](file.read_bytes()))
    over = ["over-cap"] * (expected["state"] == "over")
    problems = [finding for finding in examine(copy, kind="folder") if finding.severity == "problem"]

    assert sorted((finding.code, finding.target or finding.file) for finding in problems) == sorted(
        [(code, file) for code in ("dangling", "unindexed") for file in expected[code]]
        + [(code, "MEMORY.md") for code in over]
    )
    if over and form == "plain":
        (finding,) = (finding for finding in problems if finding.code == "over-cap")
        assert finding.line == expected["cutLine"]
        assert [file for file in expected["types"] if file in str(finding.message)] == sorted(expected["pastCut"])
    mend(copy)
    assert [finding.code for finding in examine(copy, kind="folder") if finding.severity == "problem"] == over
