"""A store's notes, in the groups of `note_groups`. A row shows a description, or with *Names only* a name."""

from datetime import date

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QHelpEvent, QKeyEvent, QPainter, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip, QTreeView

from engramory_desktop.store.contents.retired import is_retired
from engramory_desktop.store.listing import is_archived, is_readme
from engramory_desktop.store.model import Note, Store
from engramory_desktop.ui import theme
from engramory_desktop.ui.pages.store.note_groups import (
    ARCHIVE,
    TIMELINE,
    ListView,
    Month,
    Row,
    is_on_timeline,
    note_groups,
)
from engramory_desktop.ui.texts import ago, day_name, due_name, group_name, one_line, tooltip, tr, translated
from engramory_desktop.ui.view_state import FoldedGroups
from engramory_desktop.ui.widgets import rows
from engramory_desktop.ui.widgets.keyed_items import KEY, sync_children

Mark = tuple[str, str]  # The text of a pill, and the name of its colour.
AnyIndex = QModelIndex | QPersistentModelIndex
_NARROW = 300  # In pixels.


class NoteList(QTreeView):
    open_wanted = Signal(object)
    preview_toggled = Signal()
    preview_wanted = Signal()
    current_changed = Signal()
    selection_changed = Signal()
    typed = Signal(str)  # Letters that were typed while the list shows descriptions.

    def __init__(self, folds: FoldedGroups) -> None:
        super().__init__()
        self._folds = folds
        self._path = ""
        self.view = ListView()
        self._items = QStandardItemModel(self)
        self._notes: dict[str, Note] = {}
        self._groups: dict[str, list[Row]] = {}
        self.setModel(self._items)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName(tr("Notes"))
        self.setHeaderHidden(True)
        self.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.setIndentation(0)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.header().setDefaultSectionSize(40)
        self.clicked.connect(self._toggle_group)
        self.doubleClicked.connect(self._open)
        self.collapsed.connect(lambda index: self._folded().add(index.data(KEY)))
        self.expanded.connect(lambda index: self._folded().discard(index.data(KEY)))
        self.selectionModel().currentChanged.connect(lambda *_: self.current_changed.emit())
        self.selectionModel().selectionChanged.connect(lambda *_: self.selection_changed.emit())
        self.collapsed.connect(lambda _: self.selection_changed.emit())
        self.expanded.connect(lambda _: self.selection_changed.emit())

    def note_at(self, index: AnyIndex) -> Note | None:
        return self._notes.get(index.data(KEY)) if index.parent().isValid() else None

    def current_note(self) -> Note | None:
        return self.note_at(self.currentIndex())

    def selected_notes(self) -> list[Note]:
        """Return the selected notes, but for those in a folded group, which the user cannot see."""
        shown = (index for index in self.selectionModel().selectedIndexes() if self.isExpanded(index.parent()))
        return [note for note in map(self.note_at, shown) if note]

    def notes_in(self, group: str) -> list[Note]:
        return [row for row in self._groups[group] if isinstance(row, Note)]

    def marks_of(self, group: str) -> list[Mark]:
        """Sum up the marks of a group's notes, for its heading to show while the group is folded."""
        hidden = sum(note.indexed and not note.visible for note in self.notes_in(group))
        return [(tr("{count} past the cap", count=hidden), "over")] if hidden else []

    def show_store(self, store: Store, view: ListView) -> None:
        """Update the list in place, so that the selection and the top row stay where they are."""
        blocked = self.blockSignals(True)
        if store.place.path != self._path:
            self._items.clear()
            self._path, self._notes, self._groups = store.place.path, {}, {}
        if view.names_only != self.view.names_only:  # Every row must be described anew.
            self._groups = {}
        current, selected, self.view = self.current_note(), self.selected_notes(), view
        top = QPersistentModelIndex(self.indexAt(QPoint(1, 1)))
        top_offset, scrolled = self.visualRect(top).top(), self.verticalScrollBar().value()
        self.setAutoScroll(False)
        self._fill(store)
        self._select_again(current, selected)
        self.setAutoScroll(True)
        self.executeDelayedItemsLayout()
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + self.visualRect(top).top() - top_offset if scrolled and top.isValid() else scrolled)
        self.blockSignals(blocked)
        self.selection_changed.emit()
        self.viewport().update()

    def reveal(self, note: Note) -> None:
        start = self._items.index(0, 0)
        flags = Qt.MatchFlag.MatchExactly | Qt.MatchFlag.MatchRecursive
        for index in self._items.match(start, KEY, _key(note), 1, flags):
            self.expand(index.parent())
            self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def reveal_first(self) -> None:
        if first := next(iter(self._notes.values()), None):
            self.reveal(first)

    def _select_again(self, current: Note | None, selected: list[Note]) -> None:
        """Select the same files as before an update, since a row is replaced when it changes its name or place."""
        model, now = self.selectionModel(), self.current_note()
        files, current_file = {note.file for note in selected}, current and current.file
        if files == {note.file for note in self.selected_notes()} and current_file == (now and now.file):
            return
        selection = QItemSelection()
        for group, listed in enumerate(self._groups.values()):
            for at, note in enumerate(listed):
                if isinstance(note, Note) and (note.file in files or note.file == current_file):
                    index = self._items.index(at, 0, self._items.index(group, 0))
                    if note.file in files:
                        selection.select(index, index)
                    if note.file == current_file:
                        model.setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        if files and selection.isEmpty() and self.current_note():  # They are gone, so their neighbour takes over.
            selection.select(self.currentIndex(), self.currentIndex())
        model.select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _fill(self, store: Store) -> None:
        before, before_groups = self._notes, self._groups
        self._groups = note_groups(store, date.today(), self.view)
        self._notes = {_key(note): note for group in self._groups for note in self.notes_in(group)}
        headings = sync_children(self._items.invisibleRootItem(), list(self._groups))
        for heading, (kind, notes) in zip(headings, self._groups.items(), strict=True):
            if notes != before_groups.get(kind):
                self._fill_group(heading, kind, before if before_groups else {})
            self.setExpanded(heading.index(), bool(self.view.words) or kind not in self._folded())

    def _fill_group(self, heading: QStandardItem, kind: str, before: dict[str, Note]) -> None:
        heading.setText(group_name(kind))
        heading.setAccessibleText(f"{group_name(kind)} ({len(self.notes_in(kind))})")
        keys = [_key(note) for note in self._groups[kind]]
        for item, key, note in zip(sync_children(heading, keys), keys, self._groups[kind], strict=True):
            if isinstance(note, Month):
                item.setText(note.title)
                item.setFlags(Qt.ItemFlag.NoItemFlags)  # The arrow keys pass over it.
            elif note != before.get(key) or not item.text():
                _describe(item, note, self.view)

    def _folded(self) -> set[str]:
        return self._folds.setdefault(self._path, {ARCHIVE})

    def _toggle_group(self, index: QModelIndex) -> None:
        if index.isValid() and not index.parent().isValid():
            self.setExpanded(index, not self.isExpanded(index))

    def _open(self, index: QModelIndex) -> None:
        if note := self.note_at(index):
            self.open_wanted.emit(note)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            super().keyPressEvent(event)
        elif self.current_note() is None:
            self._toggle_group(self.currentIndex())
        elif event.key() == Qt.Key.Key_Space:
            self.preview_toggled.emit()
        elif not event.isAutoRepeat():
            self._open(self.currentIndex())

    def keyboardSearch(self, search: str) -> None:
        if self.view.names_only:
            super().keyboardSearch(search)
        elif search.isprintable():
            self.typed.emit(search)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (note := self.note_at(self.indexAt(event.pos()))):
            QToolTip.showText(event.globalPos(), note_tooltip(note, self.view.names_only), self)
            return True
        return super().viewportEvent(event)

    def drawRow(self, painter: QPainter, options: QStyleOptionViewItem, index: AnyIndex) -> None:
        # The style would paint its own selection beneath the delegate's rounded one.
        options.palette.setBrush(options.palette.ColorRole.Highlight, Qt.GlobalColor.transparent)
        super().drawRow(painter, options, index)


def note_tooltip(note: Note, names_only: bool = True) -> str:
    problem = translated(note.problem) if note.problem else ""
    description, marks = "" if names_only else one_line(note.description), (text for text, _ in _marks(note))
    return tooltip(description, one_line(note.name), one_line(note.file), *marks, problem)


def _key(note: Row) -> str:
    """Make the key by which a note's row is found again after an update.

    It includes the name, so that renaming a note replaces only that row. It is ASCII, because a file name that is not
    valid Unicode would not survive as a Qt string.
    """
    return ascii(note.title if isinstance(note, Month) else f"{note.name}/{note.file}")


def _marks(note: Note) -> list[Mark]:
    if is_archived(note.file):
        if is_retired(note.file):
            return [(tr("never recalled"), "muted")]
        return [(tr("archived"), "muted")] if is_on_timeline(note) else []
    marks, day = [], note.current_day(date.today())
    if not (note.visible or is_readme(note.file)):
        marks.append((tr("past the cap"), "over") if note.indexed else (tr("not in the index"), "warn"))
    if day and note.is_due(date.today()):
        marks.append((due_name(day), "accent"))
    if note.is_yearly:
        marks.append((tr("every year"), "muted"))
    return marks


def _draw_marks(painter: QPainter, area: QRect, marks: list[Mark]) -> None:
    """Draw marks at the right of the area, and take their room from it. In a narrow list each is only a dot."""
    is_narrow = area.width() < _NARROW
    for text, tone in marks:
        fill = "hover" if tone == "muted" else f"{tone}_soft"
        width = rows.draw_at_right(painter, area, "●" if is_narrow else text, tone, None if is_narrow else fill)
        area.adjust(0, 0, -width - 8, 0)


def _describe(item: QStandardItem, note: Note, view: ListView) -> None:
    item.setText(one_line(note.name) or one_line(note.file))
    item.setAccessibleText(", ".join(dict.fromkeys(map(one_line, (view.title_of(note), note.name)))))
    if (marks := _marks(note)) or note.problem or item.accessibleDescription():
        details = (*(text for text, _ in marks), translated(note.problem) if note.problem else "")
        item.setAccessibleDescription(" ".join(filter(None, details)))


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: NoteList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(40, max(option.fontMetrics.height(), 16) + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        painter.save()
        area, note = option.rect.adjusted(6, 0, -10, 0), self._view.note_at(index)
        if note is None and index != self._view.currentIndex():  # A range of notes may take in a heading.
            option.state &= ~QStyle.StateFlag.State_Selected
        if note or not index.parent().isValid():
            rows.draw_background(painter, option, "hover")
        if index.parent().data(KEY) == TIMELINE and not (note and note.problem):
            _draw_timeline(painter, area, index, is_month=note is None)
        if note:
            _draw_note(painter, area, note, index.data(), one_line(self._view.view.title_of(note)))
        elif index.parent().isValid():
            rows.draw_text(painter, area.adjusted(44, 0, 0, 0), index.data(), "accent", theme.font(0.9, bold=True))
        else:
            self._draw_heading(painter, area, index)
        painter.restore()

    def _draw_heading(self, painter: QPainter, area: QRect, index: AnyIndex) -> None:
        group, is_open = index.data(KEY), self._view.isExpanded(index)
        theme.draw_icon(painter, "unfolded" if is_open else "folded", "muted", rows.icon_area(area.left(), area, 14))
        theme.draw_icon(painter, group, "accent", rows.icon_area(area.left() + 20, area))
        area.adjust(44, 0, 0, 0)
        _draw_marks(painter, area, [] if is_open else self._view.marks_of(group))
        area.adjust(rows.draw_text(painter, area, index.data(), "text", theme.font(bold=True)) + 8, 0, 0, 0)
        rows.draw_text(painter, area, str(len(self._view.notes_in(group))), "muted", theme.font())


def _draw_note(painter: QPainter, area: QRect, note: Note, name: str, title: str) -> None:
    """Draw a note's row. Its name follows its title if the two differ and there is room."""
    if note.problem:
        theme.draw_icon(painter, "warning", "warn", rows.icon_area(area.left() + 21, area, 14))
    area.adjust(44, 0, 0, 0)
    if area.width() > 400:
        day = note.current_day(date.today())
        when = day_name(day) if day else ago(note.modified)
        area.adjust(0, 0, -max(rows.draw_at_right(painter, area, when, "muted") + 12, 92), 0)
    _draw_marks(painter, area, _marks(note))
    tint = "muted" if is_archived(note.file) else "text"
    area.adjust(rows.draw_text(painter, area, title or name, tint, theme.font()) + 12, 0, 0, 0)
    if title not in ("", name) and QFontMetrics(theme.font(0.9)).horizontalAdvance(name) < area.width():
        rows.draw_text(painter, area, name, "muted", theme.font(0.9))


def _draw_timeline(painter: QPainter, area: QRect, index: AnyIndex, *, is_month: bool) -> None:
    """Draw one row's piece of the timeline, with a large dot for a month and a small one for a moment."""
    dot = QPointF(area.left() + 28.5, area.center().y() + 1)
    is_last = index.row() == index.model().rowCount(index.parent()) - 1
    top, bottom = dot.y() if index.row() == 0 else area.top(), dot.y() if is_last else area.bottom() + 1
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.fillRect(QRectF(dot.x() - 0.5, top, 1, bottom - top), theme.colour("outline"))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour("accent" if is_month else "faint"))
    radius = 4 if is_month else 2.5
    painter.drawEllipse(dot, radius, radius)
