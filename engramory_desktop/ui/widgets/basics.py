"""Labels, buttons and layouts from which everything else is built.

Every label shows plain text, because by default Qt would render a note's name as HTML if it looked like HTML. A `role`
picks a look from resources/style.qss.
"""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from engramory_desktop.ui import theme
from engramory_desktop.ui.texts import tooltip

STRETCH = None
Part = QWidget | QLayout | int | None  # A number is a gap in pixels, and `STRETCH` takes spare room.
Margins = tuple[int, int, int, int]

# For each role, the scale of its font and whether it is bold.
_FONTS = {"title": (1.6, True), "heading": (1.1, True), "strong": (1, True), "caption": (0.9, True)}


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    return _styled(QLabel(), text, role, wrap)


def _styled(widget: QLabel, text: str, role: str, wrap: bool) -> QLabel:
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if role in _FONTS:
        widget.setFont(theme.font(_FONTS[role][0], bold=_FONTS[role][1]))
    return widget


def button(text: str, on_click: Callable[[], object] | None = None, icon: str = "", role: str = "") -> QPushButton:
    widget = QPushButton(f" {text}" if icon and text else text)
    widget.setAccessibleName(text)
    widget.setProperty("role", role)
    widget.setAutoDefault(True)  # Enter presses the button that has the focus.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        widget.setIcon(theme.icon(icon, "on_accent" if role == "primary" else "muted"))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(name: str, icon: str, on_click: Callable[[], object] | None = None, role: str = "flat") -> QPushButton:
    """Make a button that shows only an icon. `name` is its tooltip, and what a screen reader says."""
    widget = button("", on_click, icon, role)
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(name))
    return widget


def search_field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name, maxLength=2_000)
    field.setAccessibleName(name)
    field.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    wipe = field.addAction(theme.icon("close"), QLineEdit.ActionPosition.TrailingPosition)
    wipe.triggered.connect(field.clear)
    wipe.setVisible(False)
    field.textChanged.connect(lambda text: wipe.setVisible(bool(text)))
    return field


def picture(name: str, size: int, tint: str = "muted") -> QLabel:
    widget = label()
    widget.setPixmap(theme.icon(name, tint, (size, 2 * size, 3 * size)).pixmap(size))
    widget.setFixedSize(size, size)
    return widget


def row(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margins)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        elif part is STRETCH:
            layout.addStretch(1)
        else:
            layout.addSpacing(part)
    return layout


def frame(name: str, layout: QLayout | None = None) -> QFrame:
    """Make a container. `name` is the name under which the style sheet finds it."""
    widget = QFrame()
    widget.setObjectName(name)
    if layout is not None:
        widget.setLayout(layout)
    return widget


def clear(layout: QLayout) -> None:
    """Empty a layout, and delete the widgets that it held."""
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def banner(text: str, tone: str, *actions: QPushButton) -> QFrame:
    """Make a coloured strip with a message and buttons. `tone` is `accent`, `warn` or `over`."""
    message = label(text, wrap=True)
    message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    layout = row(picture("info" if tone == "accent" else "warning", 18, tone), spacing=10, margins=(12, 9, 10, 9))
    layout.addWidget(message, 1)
    for action in actions:
        layout.addWidget(action)
    widget = frame("banner", layout)
    widget.setProperty("tone", tone)
    widget.setAccessibleName(text)
    return widget


def slim(strip: QWidget) -> QWidget:
    """Make a banner lower, for a place where it takes its room from the notes."""
    if layout := strip.layout():
        layout.setContentsMargins(12, 4, 5, 4)
    return strip


class ElidedLabel(QLabel):
    """A one-line label that shortens its text in the middle rather than widening the window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        _styled(self, text, role, wrap=False)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, super().minimumSizeHint().height())

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(2, 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, shown)


class Switch(QAbstractButton):
    """An on/off switch, drawn as a knob on a track."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setCheckable(True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedSize(44, 26)

    def paintEvent(self, event: QPaintEvent) -> None:
        track = QRectF(self.rect()).adjusted(3, 3, -3, -3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(theme.colour("accent"), 1.5))
                painter.drawRoundedRect(track.adjusted(-2, -2, 2, 2), 12, 12)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour("accent" if self.isChecked() else "faint"))
            painter.drawRoundedRect(track, 10, 10)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawEllipse(QRectF(track.right() - 18 if self.isChecked() else track.left() + 2, 5, 16, 16))
