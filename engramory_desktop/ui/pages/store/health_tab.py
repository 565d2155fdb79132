"""The Health tab: what the doctor found in one store, with buttons for the fixes."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from engramory_desktop.messages import UserError
from engramory_desktop.service.upkeep import Health
from engramory_desktop.store.model import Place, Store
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.compaction import CompactionDialog
from engramory_desktop.ui.dialogs.conflict import ConflictDialog
from engramory_desktop.ui.fetcher import Fetcher
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.user_actions import store_actions
from engramory_desktop.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    picture,
    row,
)
from engramory_desktop.ui.widgets.forms import scrolling
from engramory_desktop.ui.widgets.stray_banner import move_buttons
from engramory_desktop.upkeep.doctor.finding import Finding, Fix
from engramory_desktop.upkeep.doctor.fixes import safe_fix, sides

_SHOWN = 50


class HealthTab(QWidget):
    counted = Signal(int)  # Carries the number of problems. Hints are not counted.

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._store: Store | None = None
        self.health: Health | None = None
        self._fetcher = Fetcher[tuple[Place, Health]](self, actions, self._show_health)
        self._summary = ElidedLabel(role="muted")
        self._undismiss = button("", lambda: self._dismiss(None), role="flat")
        self._fix_all = button("", lambda: self._fix(self._safe_fixes()), role="primary")
        self._lines = column(spacing=0)
        top = row(self._undismiss, self._fix_all, margins=(2, 0, 0, 0))
        top.insertWidget(0, self._summary, 1)
        self.setLayout(column(top, frame("card", row(scrolling(column(self._lines, STRETCH)), margins=(1, 4, 2, 4)))))

    def examine(self, store: Store) -> None:
        if self._store is None or self._store.place != store.place:
            self.health = None
            self._draw(tr("Checking…"))
        self._store = store
        self._fetcher.fetch(lambda: (store.place, self._actions.service.upkeep.examine(store)))

    def showEvent(self, event: object) -> None:
        self._draw()

    def _show_health(self, result: tuple[Place, Health] | UserError) -> None:
        if isinstance(result, UserError):
            self.health = None
            self._draw(translated(result.message))
        elif self._store and result[0] == self._store.place and result[1] != self.health:
            self.health = result[1]
            self._draw()

    def _draw(self, instead: str = "") -> None:
        """Rebuild the list of findings. If `instead` is given, it is shown in place of the counts."""
        findings, dismissed = self.health or ((), ())
        problems = sum(finding.severity == "problem" for finding in findings)
        self.counted.emit(problems)
        if instead or self.health:
            self._summary.setText(
                instead
                or tr(
                    "{problems:# problem|# problems} · {hints:# hint|# hints}",
                    problems=problems,
                    hints=len(findings) - problems,
                )
            )
        self._undismiss.setText(tr("Show dismissed ({count})", count=len(dismissed)))
        self._undismiss.setVisible(bool(dismissed))
        self._fix_all.setText(tr("Fix all ({count})", count=len(self._safe_fixes())))
        self._fix_all.setVisible(len(self._safe_fixes()) > 1)
        clear(self._lines)
        if not self.isVisible():
            return
        for at, finding in enumerate(findings[:_SHOWN]):
            if at:
                self._lines.addWidget(frame("rule"))
            self._lines.addWidget(self._line(finding))
        if len(findings) > _SHOWN:
            more = label(
                tr("`engramory doctor` lists {count:# more finding|# more findings}.", count=len(findings) - _SHOWN),
                "muted",
            )
            self._lines.addWidget(frame("", row(more, margins=(42, 10, 10, 10))))
        if self.health and not findings:
            if self._store is None or self._store.identity is None:
                parts = [label(tr("Unavailable"), "muted")]
            else:
                parts = [picture("health", 20, "ok"), label(tr("Nothing is wrong with this store."), "muted")]
            self._lines.addWidget(frame("", row(STRETCH, *parts, STRETCH, margins=(0, 70, 0, 0))))

    def _line(self, finding: Finding) -> QWidget:
        where = one_line(finding.file)
        where = tr("{file}, line {line}", file=where, line=finding.line) if finding.line else where
        mark = picture("warning", 18, "over") if finding.severity == "problem" else picture("info", 18)
        buttons = [
            button(_fix_name(fix), partial(self._choose, finding, fix))
            for fix in finding.fixes
            if fix not in ("keep-copy", "move")
        ]
        if self._store and "move" in finding.fixes:
            buttons = move_buttons(
                self._actions, self._store.place, finding.target, may_choose=finding.code == "stranded"
            )
        if (
            not buttons
            and self._store
            and finding.code not in ("link", "shared-folder")
            and finding.file.lower().endswith(".md")
        ):
            buttons = [button(tr("Open"), partial(self._actions.open_file, self._store, finding.file))]
        layout = row(spacing=10, margins=(14, 10, 8, 10))
        layout.addWidget(mark, 0, Qt.AlignmentFlag.AlignTop)
        layout.addLayout(
            column(ElidedLabel(where, "strong"), label(translated(finding.message), "muted", wrap=True), spacing=3), 1
        )
        layout.addLayout(column(STRETCH, *buttons, STRETCH, spacing=4))
        layout.addWidget(icon_button(tr("Dismiss"), "close", partial(self._dismiss, finding)))
        return frame("", layout)

    def _safe_fixes(self) -> list[tuple[Finding, Fix]]:
        return [(one, fix) for one in (self.health.findings if self.health else ()) if (fix := safe_fix(one))]

    def _choose(self, finding: Finding, fix: Fix) -> None:
        actions, store = self._actions, self._store
        if store and fix == "compact":
            actions.show(CompactionDialog(actions, store.place))
        elif store and fix == "keep-original":

            def ask(texts: tuple[str, str]) -> None:
                dialog = ConflictDialog(finding.file, texts)
                dialog.picked.connect(lambda side: _fix(actions, store.place, [(finding, side)]))
                actions.show(dialog)

            actions.in_background(
                lambda: sides(actions.service.upkeep.draft(store.place), finding), tr("Not opened"), ask
            )
        else:
            self._fix([(finding, fix)])

    def _fix(self, chosen: list[tuple[Finding, Fix]]) -> None:
        if self._store:
            _fix(self._actions, self._store.place, chosen)

    def _dismiss(self, finding: Finding | None) -> None:
        """Hide a finding. With None, show all dismissed findings again."""
        if (store := self._store) and self.health:
            upkeep, away = self._actions.service.upkeep, [*self.health.dismissed, finding] if finding else []

            def save() -> tuple[Place, Health]:
                upkeep.set_dismissed(store.place, away)
                return store.place, upkeep.examine(store)

            self._actions.in_background(save, tr("Not saved"), lambda result: self._fetcher.fetch(lambda: result))


def _fix(actions: Actions, place: Place, chosen: list[tuple[Finding, Fix]]) -> None:
    store_actions.change_store(actions, place, lambda: actions.service.upkeep.fix(place, chosen), tr("Fixed."))


def _fix_name(fix: Fix) -> str:
    return {
        "compact": tr("Compact…"),
        "restore": tr("Restore the note"),
        "archive-line": tr("Archive the line"),
        "add-pointer": tr("Add a pointer"),
        "drop-line": tr("Drop the line"),
        "keep-both": tr("Keep both sides"),
        "keep-original": tr("Compare…"),
        "ignore": tr("Add to .gitignore"),
    }[fix]
