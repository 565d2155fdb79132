"""Where the user is in the window. It outlives the window, which is rebuilt when the language or palette changes."""

from dataclasses import dataclass, field
from typing import Literal

Page = Literal["store", "dream", "agents", "settings"]
Folds = dict[str, set[str]]  # The folded groups of each store.


@dataclass
class Position:
    store: str | None = None  # Kept while that store is away, so that it is shown again when it is back.
    page: Page = "store"
    tab: int = 0
    with_hidden: bool = False
    folds: Folds = field(default_factory=dict)
