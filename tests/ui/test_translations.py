import re
import runpy
from string import Formatter

import pytest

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
