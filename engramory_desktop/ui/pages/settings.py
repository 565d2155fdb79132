"""The Settings page. Each control saves as soon as it changes, and follows edits made to the settings file by hand."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engramory_desktop import __version__
from engramory_desktop.desktop.autostart import key_warnings
from engramory_desktop.files.paths import shorten
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.service.projects import WHAT_PAUSING_DOES
from engramory_desktop.settings.schema import Settings, language_of
from engramory_desktop.store.cap import cap_for
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.frame.switches import AccessSwitch, companion_switch
from engramory_desktop.ui.sync.settings_part import SyncPart
from engramory_desktop.ui.texts import tooltip, tr, translated
from engramory_desktop.ui.user_actions import project_actions
from engramory_desktop.ui.widgets.basics import (
    ElidedLabel,
    Switch,
    button,
    clear,
    column,
    frame,
    icon_button,
    label,
    row,
)
from engramory_desktop.ui.widgets.forms import ScrollPage, form_line, section
from engramory_desktop.ui.widgets.inputs import Choice, Number

_COPIED_MS = 2500


class SettingsPage(ScrollPage):
    def __init__(self, actions: Actions) -> None:
        super().__init__(tr("Settings"))
        self._actions = actions
        self.companion, self.access = companion_switch(actions), AccessSwitch(actions)
        self.owner_hosts = button(tr("Choose…"), actions.choose_owner_hosts)
        self.caps = {key: Number() for key in ("maxLines", "maxBytes", "warnLines", "warnBytes")}
        self.recall = Switch(tr("Recall notes"))
        self.recall.clicked.connect(lambda on: actions.save({"recallNotes": on}))
        self.language = Choice()
        self.autostart, self.notifications = Switch(tr("Start at login")), Switch(tr("Notifications"))
        self.key_warning = label(role="muted", wrap=True)
        self.menu_entry = Switch(tr("Menu entry"))
        self.menu_entry.clicked.connect(actions.set_menu_entry)
        self.diagnostics = button(tr("Copy diagnostics"), actions.copy_diagnostics)
        actions.diagnostics_copied.connect(self._show_copied)
        self.history, self.days, self.megabytes = Switch(tr("Keep history")), Number(), Number()
        self.history.clicked.connect(lambda on: actions.save({"history.enabled": on}))
        self.days.valueChanged.connect(lambda days: actions.save({"history.days": days}))
        self.megabytes.valueChanged.connect(lambda size: actions.save({"history.maxMegabytes": size}))
        self.lists = {key: _PathList(partial(actions.set_member, key)) for key in _PATH_SETTINGS}
        self._paused_ids: dict[str, str] = {}  # By the folder that the list shows.
        self.paused = _PathList(lambda path, _: project_actions.set_paused(actions, self._paused_ids[path], False))
        for key, number in self.caps.items():
            number.valueChanged.connect(partial(self._save_cap, key))
        for name, code in ((tr("Automatic"), None), ("English", "en"), ("简体中文", "zh-CN")):
            self.language.addItem(name, code)
        self.language.activated.connect(lambda: actions.save({"language": self.language.currentData()}))
        self.autostart.clicked.connect(actions.set_autostart)
        self.notifications.clicked.connect(lambda on: actions.save({"notifications": on}))

        self.sync = SyncPart(actions)
        for part in (
            self._modes(),
            self.sync,
            self._caps(),
            self._history(),
            self._general(),
            self._places(),
            self._footer(),
        ):
            self.sections.addWidget(part)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        settings = snapshot.settings
        self.sync.show_overview(snapshot.sync)
        self.companion.setChecked(settings.companion)
        self.access.show_settings(settings)
        self.access.setEnabled(settings.companion)
        self.owner_hosts.setEnabled(settings.is_social_anywhere)
        for key, value in _caps_of(settings).items():
            self.caps[key].follow(value)
        self.recall.setChecked(settings.recall_notes)
        self.history.setChecked(settings.history_enabled)
        self.days.follow(settings.history_days)
        self.megabytes.follow(settings.history_max_megabytes)
        if settings.language:
            code = "zh-CN" if language_of(settings.language) == "zh" else "en"
            self.language.setCurrentIndex(self.language.findData(code))
        else:
            self.language.setCurrentIndex(0)
        self.autostart.setChecked(self._actions.autostart.is_on())
        warnings = key_warnings(settings.dream) if self.autostart.isChecked() else []
        self.key_warning.setText("\n".join(map(translated, warnings)))
        self.key_warning.setVisible(bool(warnings))
        self.menu_entry.setChecked(self._actions.menu_entry.is_on())
        self.notifications.setChecked(settings.notifications)
        paths = settings.stores, settings.projects, settings.hidden_stores, settings.unguarded
        for key, listed in zip(_PATH_SETTINGS, paths, strict=True):
            self.lists[key].show_paths(listed)
        paused = [project for project in snapshot.projects if project.paused]
        self._paused_ids = {next(iter(project.paths), project.name): project.id for project in paused}
        self.paused.show_paths(list(self._paused_ids))

    def _show_copied(self) -> None:
        self.diagnostics.setText(tr("Copied"))
        QTimer.singleShot(_COPIED_MS, self, lambda: self.diagnostics.setText(tr("Copy diagnostics")))

    def _save_cap(self, key: str, value: int) -> None:
        """Save a limit. A warning level that equals its default is removed so that it follows the cap."""
        implied = _caps_of(self._actions.service.settings_file.current()._replace(warn_lines=None, warn_bytes=None))
        self._actions.save({key: None if key.startswith("warn") and value == implied[key] else value})

    def _modes(self) -> QWidget:
        companion = tr(
            "For role-play characters. They also remember moments that you shared, your plans and how they have "
            "changed, and are told what is due."
        )
        access = tr(
            "Private gives every conversation your memory. Social is for a character that other people can "
            "reach: once a guest writes, that conversation gets no memory and cannot open a store with its file "
            "tools. It prevents accidents, not attacks: a shell can still read the notes, and some agents load "
            "their own memory regardless."
        )
        trusted = tr(
            "In social mode their conversations count as yours, unless a chat bridge says that a guest is writing."
        )
        return section(
            tr("Modes"),
            form_line(tr("Companion mode"), companion, self.companion),
            form_line(tr("Memory access"), access, self.access),
            form_line(tr("Agents that only you type in"), trusted, self.owner_hosts),
        )

    def _caps(self) -> QWidget:
        lines = tr("Agents load only this much of an index. The guard refuses a write that would grow it further.")
        size = tr("Claude Code's own stores hold at most 200 lines and 25,000 characters, whatever is set here.")
        recall = tr(
            "Points a connected agent to the notes that bear on your message, if they are past the cap, archived or "
            "not in the index."
        )
        return section(
            tr("The cap"),
            form_line(tr("Maximum lines"), lines, self.caps["maxLines"]),
            form_line(tr("Maximum bytes"), size, self.caps["maxBytes"]),
            form_line(tr("Warn above this many lines"), "", self.caps["warnLines"]),
            form_line(tr("Warn above this many bytes"), "", self.caps["warnBytes"]),
            form_line(tr("Recall notes"), recall, self.recall),
        )

    def _history(self) -> QWidget:
        keeps = tr(
            "Records every change to every store, on this computer only. Without it there is no undo and no loss alert."
        )
        return section(
            tr("History"),
            form_line(tr("Keep history"), keeps, self.history),
            form_line(tr("Days to keep"), tr("A file's last known version is always kept."), self.days),
            form_line(tr("Maximum size in megabytes"), "", self.megabytes),
        )

    def _general(self) -> QWidget:
        when = tr("Tells you when memory is lost, an index goes over its cap, or an agent stays unable to save.")
        report = tr(
            "Copies versions, counts and the end of the log for a bug report. It includes no notes and no keys."
        )
        return section(
            tr("General"),
            form_line(tr("Language"), tr("Automatic follows dsh, then the system."), self.language),
            form_line(
                tr("Start at login"),
                tr("The app starts in the tray, without opening the window."),
                self.autostart,
                self.key_warning,
            ),
            form_line(tr("Menu entry"), tr("Lists the app with your other applications."), self.menu_entry),
            form_line(tr("Notifications"), when, self.notifications),
            form_line(tr("Diagnostics"), report, self.diagnostics),
        )

    def _places(self) -> QWidget:
        add_store = button(tr("Add a folder…"), self._actions.add_store)
        add_project = button(tr("Add a project…"), self._actions.add_project)
        pause = button(tr("Pause a project…"), partial(project_actions.pause_folder, self._actions))
        lines = (
            (
                tr("Stores"),
                tr("Folders of notes to show in addition to those that are found automatically."),
                add_store,
            ),
            (tr("Projects"), tr("Folders to check for a project's store."), add_project),
            (tr("Hidden stores"), tr("Hide a store from its ⋯ menu. It stays guarded."), None),
            (
                tr("Not memory indexes"),
                tr("Files that are named like an index but are not one. Add one from a denial on the Agents page."),
                None,
            ),
        )
        return section(
            tr("Stores and projects"),
            *(form_line(*line, below=self.lists[key]) for key, line in zip(_PATH_SETTINGS, lines, strict=True)),
            form_line(tr("Paused projects"), translated(WHAT_PAUSING_DOES), pause, below=self.paused),
        )

    def _footer(self) -> QWidget:
        where = ElidedLabel(shorten(self._actions.service.settings_file.path), "muted")
        layout = row(button(tr("Open the settings file"), self._actions.open_settings_file), margins=(2, 0, 0, 0))
        layout.insertLayout(0, column(label(f"Engramory Desktop {__version__}"), where, spacing=2), 1)
        return frame("", layout)


_PATH_SETTINGS = ("stores", "projects", "hiddenStores", "unguarded")


def _caps_of(settings: Settings) -> dict[str, int]:
    lines, size = cap_for(settings).limits
    return {"maxLines": lines.most, "maxBytes": size.most, "warnLines": lines.warn, "warnBytes": size.warn}


class _PathList(QWidget):
    """The paths of one list setting, each with a button that removes it."""

    def __init__(self, set_member: Callable[[str, bool], None]) -> None:
        super().__init__()
        self._set_member = set_member
        self._paths: Sequence[str] | None = None
        self._rows = column(spacing=2)
        self.setLayout(self._rows)

    def show_paths(self, paths: Sequence[str]) -> None:
        if paths == self._paths:
            return
        self._paths = paths
        clear(self._rows)
        for path in paths:
            name = ElidedLabel(shorten(path))
            name.setToolTip(tooltip(path))
            title = tr("Remove {path} from this list", path=shorten(path))
            layout = row(icon_button(title, "close", partial(self._set_member, path, False)), margins=(10, 2, 2, 2))
            layout.insertWidget(0, name, 1)
            self._rows.addWidget(frame("entry", layout))
        self.setVisible(bool(paths))
