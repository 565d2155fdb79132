"""The parts of a scrolling page such as Settings: titled cards that hold one line for each item."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from engramory_desktop.ui.widgets.basics import STRETCH, column, frame, label, row


class ScrollPage(QScrollArea):
    """A page with a title, under which `sections` scroll."""

    def __init__(self, title: str, *beside_title: QWidget) -> None:
        super().__init__()
        self.sections = column(spacing=18)
        content = QWidget(maximumWidth=760)
        top = row(label(title, "title"), STRETCH, *beside_title)
        content.setLayout(column(top, self.sections, STRETCH, spacing=18))
        layout = row(STRETCH, margins=(22, 18, 14, 22))
        layout.insertWidget(0, content, 100)
        self.setWidget(frame("page", layout))
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)


def scrolling(layout: QLayout) -> QScrollArea:
    """Wrap a layout in a transparent area that scrolls only up and down."""
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("clear")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(frame("clear", layout))
    area.viewport().setObjectName("clear")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    return area


def section(title: str, *lines: QWidget) -> QWidget:
    """Make a titled card of lines, with a rule between each two."""
    parts = [part for line in lines for part in (frame("rule"), line)][1:]
    return frame("", column(label(title, "heading"), frame("card", column(*parts, spacing=0))))


def form_line(title: str, meaning: str, control: QWidget | None, below: QWidget | None = None) -> QFrame:
    """Make one line of a card: a title and its explanation at the left, and a control at the right."""
    text = column(label(title), spacing=3)
    if meaning:
        text.addWidget(label(meaning, "muted", wrap=True))
    top = row(spacing=24)
    top.addLayout(text, 1)
    if control:
        control.setAccessibleName(control.accessibleName() or title)
        control.setAccessibleDescription(meaning)
        top.addWidget(control, 0, Qt.AlignmentFlag.AlignVCenter)
    layout = column(top, margins=(16, 11, 14, 11))
    if below:
        layout.addWidget(below)
    return frame("", layout)
