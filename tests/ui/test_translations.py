import re
import runpy
from string import Formatter

import pytest

from engramory_desktop.dream import block
from engramory_desktop.recall.phrases import CHINESE
from engramory_desktop.ui.texts import sentences
from tests.support.sandbox import ROOT


@pytest.fixture
def tool():
    return runpy.run_path(str(ROOT / "packaging" / "translations.py"))


def test_every_text_has_a_compiled_translation_with_the_same_placeholders(qapp, tool):
    from engramory_desktop.ui.texts import CONTEXT, install_language

    def placeholders(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    catalogue, translators = tool["read_catalogue"](), install_language("zh")
    try:
        assert list(catalogue) == tool["source_texts"](), "run packaging/translations.py"
        for source, translation in catalogue.items():
            assert translation
            assert translators[-1].translate(CONTEXT, source) == translation, "run packaging/translations.py"
            assert placeholders(translation) == placeholders(source)
    finally:
        for translator in translators:
            qapp.removeTranslator(translator)


def test_a_translation_holds_no_latin_word_that_its_source_lacks(tool):
    """Such a word shows that it was filed under another text."""
    catalogue = tool["read_catalogue"]()
    strays = {
        (source, word)
        for source, translation in catalogue.items()
        for word in re.findall("[a-z]{3,}", translation.lower())
        if word not in source.lower()
    }
    assert not strays


def rejected_words():
    """Return the words in the last column of the table of terms in the recipes."""
    section = (ROOT / "docs" / "recipes.md").read_text("utf-8").split("## Add a text")[1].split("\n## ")[0]
    rows = [line.split("|") for line in section.splitlines() if line.startswith("| ")]
    return [word for row in rows[1:] for word in re.findall(r"\w+", row[-2])]


def test_no_chinese_text_holds_a_rejected_word(tool):
    rejected = rejected_words()
    assert {"宿主", "守卫", "配置", "整理", "到期", "过期"} <= set(rejected)
    files = [ROOT / "README.zh-CN.md", *(ROOT / "resources").glob("*.zh.md")]
    lines = [line for file in files for line in file.read_text("utf-8").splitlines()]
    texts = [*tool["read_catalogue"]().values(), *CHINESE, block.render([], "zh"), *lines]
    assert not [(word, text) for text in texts for word in rejected if word in text]


@pytest.mark.parametrize(("chinese", "english"), [("精简", "compact"), ("合并", "merg"), ("整合", "merg|dream now")])
def test_the_word_for_an_action_names_no_other(tool, chinese, english):
    sources = [source for source, translation in tool["read_catalogue"]().items() if chinese in translation]
    assert sources
    assert not [source for source in sources if not re.search(english, source, re.IGNORECASE)]


def test_no_space_follows_a_chinese_full_stop():
    assert (sentences("一句。", "又一句。"), sentences("One.", "Two.")) == ("一句。又一句。", "One. Two.")
