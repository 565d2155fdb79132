import pytest


@pytest.mark.parametrize("start", ["The flag ", "开关 "])
def test_an_underscore_on_the_last_line_is_not_clipped(qtbot, start):
    from engramory_desktop.ui.diffs.marked_text import ChangedWords

    def picture(text):
        qtbot.addWidget(words := ChangedWords(after=text))
        words.resize(300, words.heightForWidth(300))
        return words.grab().toImage()

    assert picture(f"{start}checkout_") != picture(f"{start}checkout")
