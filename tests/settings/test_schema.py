import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.settings.schema import _KINDS, Settings, language_of, parse, with_overrides
from engramory_desktop.store.cap import cap_for


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("indexName", ["", " ", "a/b", "a\\b", "c:", ".", "..", 5]),
        ("maxLines", [0, 0.5, -3, float("inf"), float("nan"), "300", True]),
        ("companion", ["true", 1]),
        ("audience", ["Social", "public", True, ["social"]]),
        ("stores", ["/not/a/list", [5], ["relative"]]),
        ("language", [5]),
    ],
)
def test_a_bad_value_gives_way_to_the_default_and_is_reported(key, values):
    for value in values:
        settings = parse({key: value})
        assert settings._replace(complaints=()) == Settings()
        assert key in str(settings.complaints[0])


def test_good_values(sandbox):
    settings = parse({"maxLines": 99.9, "maxBytes": 1000, "stores": ["~/a/", 5], "language": "", "future": 1})
    assert [tuple(limit) for limit in cap_for(settings).limits] == [("lines", 74, 99), ("bytes", 800, 1000)]
    assert (settings.stores, settings.language, len(settings.complaints)) == ((str(sandbox.home / "a"),), None, 1)


def test_social_needs_companion_mode():
    assert [parse({"audience": "social", "companion": on}).social for on in (False, True)] == [False, True]


def test_a_setting_that_will_not_take_effect_says_why():
    misspelt, nested = parse({"max_lines": 5, "history": {"days": 9, "companion": True}}).complaints
    assert "spelt maxLines" in str(misspelt)
    assert "above [history]" in str(nested)


def test_the_environment_overrides_and_a_bad_variable_is_reported():
    names = ("HARD", "HARD_BYTES", "WARN", "WARN_BYTES", "INDEX_NAME", "INDEX_PATH")
    env = {
        f"ENGRAMORY_{name}": value for name, value in zip(names, ("9", "90", " 8 ", "80", "I.md", "/i.md"), strict=True)
    }
    assert with_overrides(Settings(), env) == Settings("I.md", 9, 90, 8, 80, "/i.md")
    kept = with_overrides(Settings(max_lines=50), {"ENGRAMORY_HARD": "many"})
    assert kept.max_lines == 50
    assert "ENGRAMORY_HARD" in str(kept.complaints[0])


def test_languages():
    assert [language_of(name) for name in ("zh", "ZH-cn", "zh_TW.UTF-8", "zhuang", "fr")] == ["zh"] * 3 + ["en"] * 2


def test_chinese_may_be_named_or_typed_in_full_width_letters():
    assert [language_of(name) for name in ("ｚｈ", "Chinese", "Simplified Chinese", "简体中文")] == ["zh"] * 4


@given(
    st.dictionaries(
        st.sampled_from(list(_KINDS)),
        st.recursive(st.booleans() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=4),
    )
)
def test_any_values_give_a_usable_cap(raw):
    assert all(limit.most >= 1 for limit in cap_for(parse(raw)).limits)
