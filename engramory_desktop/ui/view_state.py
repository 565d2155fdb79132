"""What the user is looking at. It is kept outside the window, which is rebuilt when the language or palette changes."""

import os
from dataclasses import dataclass, field

from PySide6.QtCore import QSettings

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


def window_file(data_folder: str) -> QSettings:
    """Open the file that keeps the window's few choices from one launch to the next."""
    return QSettings(os.path.join(data_folder, "window.ini"), QSettings.Format.IniFormat)
