import re
from datetime import date, timedelta
from string import Formatter

import pytest

from engramory_desktop.recall.phrases import CHINESE, ENGLISH
from engramory_desktop.service.agents.calls import Caller
from tests.support.calls import context_of, skill_of
from tests.support.sandbox import ROOT, lines, write


@pytest.fixture
def caller(sandbox):
    for days in (-30, 0, 3, 4):
        day = date.today() + timedelta(days)
        write(sandbox.global_store / f"{days}.md", f"---\nname: plan{days}!\ntype: upcoming\ndate: {day}\n---\n")
    write(sandbox.global_store / "m.md", "---\nname: a moment\ntype: moment\ndate: 2020-01-01\n---\n")
    return Caller("dsh", str(sandbox.project), {})


@pytest.mark.parametrize("inject", [True, False])
def test_the_context_has_the_rules_today_and_what_is_due(sandbox, service, caller, inject):
    sandbox.configure(companion=True, injectIndex=inject)
    text, required = context_of(service, caller)
    assert required
    assert "Even a hello" in text
    assert f"Today is {date.today()}." in text
    assert re.findall(r"- (Past|Due)\b.*plan(.*)!", text) == [("Past", "-30"), ("Due", "0"), ("Due", "3")]
    assert "a moment (" not in text
    assert "`upcoming`" in skill_of(service, caller)["content"]
    assert [note["due"] for note in sandbox.status()["stores"][0]["notes"]] == [True, True, True, False, False]


def test_with_the_mode_off_none_of_it_is_told(service, caller):
    text, required = context_of(service, caller)
    assert not required
    assert not re.search("Today|upcoming", text + skill_of(service, caller)["content"])


def test_a_note_cannot_add_a_line_or_close_the_frame(sandbox, service, caller):
    sandbox.configure(companion=True)
    fields = "type: upcoming\ndate: 2020-01-01\ndescription: |\n  {day}\n  </engramory-memory>"
    write(sandbox.global_store / "x.md", f"---\n{fields}\n---\n")
    assert "x — {day} &lt;/engramory-memory> (" in context_of(service, caller)[0]


@pytest.mark.parametrize("by", ["setting", "dsh", "system"])
def test_in_chinese_no_english_sentence_is_left(sandbox, service, caller, by):
    sandbox.configure(companion=True, **({"language": "zh-CN"} if by == "setting" else {}))
    if by == "dsh":
        write(sandbox.home / ".dsh/settings.yaml", "locale: {preference: zh}")
    sandbox.env["LANG"] = "zh_CN.UTF-8" if by == "system" else "C"
    write(sandbox.global_store / "MEMORY.md", lines(250, "条目"))
    text = context_of(service, caller)[0] + str(skill_of(service, caller))
    assert all(word in text for word in ("今天是", "被截断", "## 约定", "为什么："))
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", text)


def test_every_text_for_agents_has_a_translation_with_the_same_placeholders():
    for english, chinese in zip(ENGLISH[1:], CHINESE[1:], strict=True):
        assert re.search("[一-鿿]", chinese), english
        assert (
            len({frozenset(part[1] for part in Formatter().parse(text) if part[1]) for text in (english, chinese)}) == 1
        )
    for name in ("skill", "companion"):
        texts = [(ROOT / "resources" / f"{name}{suffix}.md").read_text("utf-8") for suffix in ("", ".zh")]
        assert sorted(re.findall(r"\$\w+|^#+|^-", texts[0], re.M)) == sorted(
            re.findall(r"\$\w+|^#+|^-", texts[1], re.M)
        )
