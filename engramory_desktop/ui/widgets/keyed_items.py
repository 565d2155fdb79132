"""Updating a model in place, so that its view keeps the selection, the scroll position and what is folded."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem

KEY = Qt.ItemDataRole.UserRole + 1


def sync_children(parent: QStandardItem, keys: Sequence[str]) -> list[QStandardItem]:
    """Give `parent` one child for each key, in this order, and return the children.

    Existing children are reused, unless their order has changed.
    """
    wanted = set(keys)
    present: list[str] = [parent.child(at).data(KEY) for at in range(parent.rowCount())]
    staying = [key for key in present if key in wanted]
    kept = set(staying)
    if staying != [key for key in keys if key in kept]:
        kept = set()
    for at in reversed(range(len(present))):
        if present[at] not in kept:
            parent.removeRow(at)
    for at, key in enumerate(keys):
        if key not in kept:
            item = QStandardItem()
            item.setData(key, KEY)
            item.setEditable(False)
            parent.insertRow(at, [item])  # Only the overload that takes a list makes Qt the owner of the item.
    return [parent.child(at) for at in range(len(keys))]
