import pytest

from engramory_desktop.messages import say


@pytest.mark.parametrize(("count", "text"), [(0, "0 notes are"), (1, "1 note is"), (1200, "1,200 notes are")])
def test_a_plural_takes_the_form_for_its_number(count, text):
    assert str(say("{count:# note is|# notes are}", count=count)) == text


def test_each_plural_follows_its_own_number_and_other_values_stay_as_they_are():
    message = say("{notes:# note|# notes} in {stores:one store|# stores}: {name}", notes=2, stores=1, name="{a:#|b}")
    assert str(message) == "2 notes in one store: {a:#|b}"


def test_a_message_may_hold_a_message_and_an_ordinary_format():
    assert str(say("{size:,}: {why}", size=25000, why=say("{n:# line|# lines}", n=1))) == "25,000: 1 line"
