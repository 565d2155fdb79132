"""Something that needs the user's attention."""

from collections.abc import Callable, Mapping
from typing import NamedTuple


class Item(NamedTuple):
    """One banner. `tone` is `over`, `warn` or `accent`. `buttons` gives what each button's text does."""

    text: str
    tone: str
    buttons: Mapping[str, Callable[[], object]]
