"""What the user is looking at. It is kept outside the window, which is rebuilt when the language or palette changes."""

from dataclasses import dataclass, field

STORE_PAGE, REVIEW_PAGE = "store", "review"
FoldedGroups = dict[str, set[str]]  # For each store, the groups of notes that are folded.


@dataclass
class ViewState:
    """The page, store and tab that are open, and what is folded or hidden."""

    store: str | None = None  # A store that disappears stays chosen, so that it is shown again when it comes back.
    page: str = REVIEW_PAGE  # `STORE_PAGE`, or the name of a row of the page table.
    tab: int = 0
    shows_hidden: bool = False
    folds: FoldedGroups = field(default_factory=dict)
