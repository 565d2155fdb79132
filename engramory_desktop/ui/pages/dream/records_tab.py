"""The list of Dream's records, filtered by project or character, kind and status. It shows only their titles."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.records import Record, is_expired, now_ms, project_of
from engramory_desktop.messages import UserError
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.record import RecordDialog
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.pages.dream.record_view import RecordView
from engramory_desktop.ui.pages.dream.terms import kind_names, project_choices, project_name, status_names
from engramory_desktop.ui.texts import ago, tr, translated
from engramory_desktop.ui.widgets.basics import column, frame, label, row, search_field
from engramory_desktop.ui.widgets.inputs import Choice
from engramory_desktop.ui.widgets.two_line_list import TwoLineList, TwoLineRow

_PAGE = 100


class _Listing(NamedTuple):
    records: list[Record]
    projects: list[str]  # The characters, and the projects that have records.


class RecordsTab(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions, self._records = actions, actions.service.dream_records
        self._listing, self._limit = _Listing([], []), _PAGE
        self._fetcher = Fetcher[_Listing](self, actions, self._show_listing)
        self._details = Fetcher[tuple[Record, list[Record]]](self, actions, self._show_details)
        self.search, self.project, self.kind, self.status = search_field(tr("Search")), Choice(), Choice(), Choice()
        self.project.offer([(tr("All projects"), None)])
        self.kind.offer([(tr("All kinds"), ""), *((name, kind) for kind, name in kind_names().items())])
        self.status.offer(
            [
                (tr("Current"), "active candidate"),
                (tr("Any status"), ""),
                *((name, one) for one, name in status_names().items()),
            ]
        )
        filters = row(spacing=6)
        filters.addWidget(self.search, 1)
        for name, choice in ((tr("Project"), self.project), (tr("Kind"), self.kind), (tr("Status"), self.status)):
            choice.setAccessibleName(name)
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice.setMinimumWidth(110)
            choice.currentIndexChanged.connect(self.load)
            filters.addWidget(choice, 1)
        self.list, self.view = TwoLineList(tr("Records")), RecordView(actions)
        self._nothing = label(role="muted", wrap=True)
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        split = QSplitter(childrenCollapsible=False, handleWidth=12)
        split.addWidget(frame("card", column(self.list, self._nothing, margins=(6, 6, 4, 6))))
        split.addWidget(self.view)
        split.setSizes([4_000, 5_000])
        layout = column(filters, spacing=10)
        layout.addWidget(split, 1)
        self.setLayout(layout)
        self.search.textChanged.connect(self.load)
        self.list.chosen.connect(self._fetch_details)
        self.list.verticalScrollBar().valueChanged.connect(self._load_more)
        self.view.edit_wanted.connect(self.edit)

    @property
    def projects(self) -> list[str]:
        return self._listing.projects

    def load(self) -> None:
        narrowing = self.search.text(), self.kind.currentData().split(), self.status.currentData().split(), self._limit
        self._fetcher.fetch(partial(self._read, Query(self.project.currentData(), *narrowing)))

    def edit(self, record: Record | None = None) -> None:
        """Open the dialog that edits a record, or that adds one if none is given."""

        def ask(projects: list[str]) -> None:
            self._actions.show(RecordDialog(self._actions, projects, chosen, record))

        chosen = self.project.currentData() or ""
        self._actions.in_background(self._records.possible_projects, tr("Not opened"), ask)

    def hideEvent(self, event: object) -> None:
        self.list.clearSelection()

    def _read(self, query: Query) -> _Listing:
        return _Listing(self._records.find(query, one_path_each=True), self._records.projects())

    def _load_more(self, position: int) -> None:
        if position == self.list.verticalScrollBar().maximum() and len(self._listing.records) == self._limit:
            self._limit *= 2
            self.load()

    def _show_listing(self, listing: _Listing | UserError) -> None:
        problem = translated(listing.message) if isinstance(listing, UserError) else ""
        self._listing = _Listing([], []) if isinstance(listing, UserError) else listing
        chosen = self.project.currentData()
        projects = [*{*self.projects, chosen or ""} - {""}]
        everything = tr("All records") if any(map(is_character, projects)) else tr("All projects")
        self.project.offer([(everything, None), *project_choices(self._records, projects)])
        self.list.show_entries(
            [_entry(record, project_name(self._records, project_of(record))) for record in self._listing.records]
        )
        is_narrowed = self.search.text() or any(
            choice.currentIndex() for choice in (self.project, self.kind, self.status)
        )
        empty = (
            tr("No record matches.")
            if is_narrowed
            else tr("No records yet. They appear as you talk to your agents, or when you add one.")
        )
        self._nothing.setText(problem or empty)
        self._nothing.setVisible(not self._listing.records)
        self.list.setVisible(bool(self._listing.records))
        self._fetch_details()

    def _selected(self) -> Record | None:
        at = self.list.selected_row()
        return None if at is None else self._listing.records[at]

    def _fetch_details(self) -> None:
        if record := self._selected():
            self._details.fetch(lambda: (record, self._records.with_ids(record.get("supersedes", ()))))
        else:
            self.view.show_record(None)

    def _show_details(self, details: tuple[Record, list[Record]] | UserError) -> None:
        if not isinstance(details, UserError) and details[0] == self._selected():
            self.view.show_record(*details)


def _entry(record: Record, project: str) -> TwoLineRow:
    status = record["status"]
    if status != "active":
        mark = status_names()[status]
    elif is_expired(record, now_ms()):
        mark = tr("Expired")
    else:
        mark = ""
    tone = "warn" if status == "candidate" else ""
    detail = kind_names()[record["kind"]], project, ago(record["updatedAt"] / 1000)
    return TwoLineRow(record["id"], record["title"], " · ".join(detail), mark, tone)
