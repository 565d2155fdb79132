"""Colours, fonts and icons. They follow the system's light or dark theme."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

RESOURCES = Path(str(files("engramory_desktop.resources")))


class Colours(NamedTuple):
    window: str
    sidebar: str
    card: str
    hover: str
    track: str
    border: str
    outline: str
    text: str
    muted: str
    faint: str
    accent: str
    accent_soft: str
    on_accent: str
    ok: str
    ok_soft: str
    warn: str
    warn_fill: str
    warn_soft: str
    over: str
    over_soft: str


LIGHT = Colours(
    window="#f8f8fa",
    sidebar="#f0f1f5",
    card="#ffffff",
    hover="#f3f4f8",
    track="#e4e6ec",
    border="#e0e2e9",
    outline="#cdd0d9",
    text="#1d1f27",
    muted="#5f6573",
    faint="#9a9fab",
    accent="#4c58d0",
    accent_soft="#e0e4fb",
    on_accent="#ffffff",
    ok="#147d4d",
    ok_soft="#dcf3e7",
    warn="#975a00",
    warn_fill="#e39a14",
    warn_soft="#fcf0d6",
    over="#c73232",
    over_soft="#fce6e5",
)
DARK = Colours(
    window="#1c1d23",
    sidebar="#16171c",
    card="#25272f",
    hover="#2c2f38",
    track="#33363f",
    border="#30333c",
    outline="#434753",
    text="#e9eaef",
    muted="#a2a8b6",
    faint="#6b707e",
    accent="#929cff",
    accent_soft="#303458",
    on_accent="#14162b",
    ok="#4cc48c",
    ok_soft="#1f3b30",
    warn="#edb24a",
    warn_fill="#edb24a",
    warn_soft="#3d331e",
    over="#ff827c",
    over_soft="#45282b",
)


def colours() -> Colours:
    """Return the dark colours if the system's scheme or palette is dark, and otherwise the light ones."""
    scheme = QGuiApplication.styleHints().colorScheme()
    is_dark = QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128
    return DARK if scheme == Qt.ColorScheme.Dark or is_dark else LIGHT


def colour(name: str) -> QColor:
    return QColor(getattr(colours(), name))


def style_sheet() -> str:
    template = Template((RESOURCES / "style.qss").read_text("utf-8"))
    return template.substitute(colours()._asdict(), icons=(RESOURCES / "icons").as_posix())


def base_font() -> QFont:
    """Return the system's font, at 10 points or more, with good fallbacks for Chinese."""
    base = QFont(QGuiApplication.font())
    base.setPointSizeF(max(base.pointSizeF(), 10))
    # Without this list, Qt draws Chinese in the first font that it finds, which may be a Japanese or a bold one.
    base.setFamilies([QFontInfo(base).family(), "PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC"])
    return base


def font(scale: float = 1, *, bold: bool = False) -> QFont:
    scaled = QFont(QGuiApplication.font())
    scaled.setPointSizeF(scaled.pointSizeF() * scale)
    scaled.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled


def draw_icon(painter: QPainter, name: str, tint: str, area: QRect) -> None:
    _drawing(name, colour(tint).name()).render(painter, QRectF(area))


def icon(name: str, tint: str = "muted", sizes: tuple[int, ...] = (16, 24, 32, 48)) -> QIcon:
    """Render a file of resources/icons in the colour named by `tint`."""
    result = QIcon()
    for size in sizes:
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw_icon(painter, name, tint, pixmap.rect())
        result.addPixmap(pixmap)
    return result


@cache
def _drawing(name: str, tint: str) -> QSvgRenderer:
    source = (RESOURCES / "icons" / f"{name}.svg").read_text("utf-8")
    return QSvgRenderer(QByteArray(source.replace("currentColor", tint).encode()))
