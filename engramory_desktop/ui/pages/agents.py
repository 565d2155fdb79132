"""The Agents page: each agent's connection, recent conversations, rules files, and writes that the guard denied."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QCheckBox, QFrame, QPushButton, QWidget

from engramory_desktop.db.agents import Denial
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.agent_memories import PROJECT_MEMORY
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.service.audiences import AudienceStatus
from engramory_desktop.service.connections.connecting import Agents, HostStatus
from engramory_desktop.service.connections.denials import denial_message
from engramory_desktop.service.connections.sharing import could_get_gemini_memory
from engramory_desktop.service.daemon.running import Snapshot
from engramory_desktop.ui import connecting
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.connect import sharing_warning
from engramory_desktop.ui.pages.conversations import ConversationList
from engramory_desktop.ui.texts import clock_time, one_line, tooltip, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, ElidedLabel, banner, button, clear, column, frame, label, row
from engramory_desktop.ui.widgets.forms import ScrollPage, form_line, section


class AgentsPage(ScrollPage):
    def __init__(self, actions: Actions) -> None:
        super().__init__(tr("Agents"))
        self._actions = actions
        self._shown: object = None
        # The list of conversations is kept when the rest is rebuilt, because the user may be typing in its search.
        self.conversations = ConversationList(actions)
        self._above, self._below = column(spacing=18), column(spacing=18)
        self.sections.addLayout(self._above)
        self.sections.addWidget(self.conversations)
        self.sections.addLayout(self._below)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        """Rebuild the page if what it shows has changed, and keep the keyboard on the same button."""
        agents, settings = snapshot.agents, snapshot.settings
        # Agents call often and times are shown to the minute, so compare the times as they are displayed.
        hosts = [
            (host._replace(last_call=None), host.last_call and clock_time(host.last_call)) for host in agents.hosts
        ]
        self.conversations.show_snapshot(snapshot)
        wanted = hosts, agents._replace(hosts=(), conversations=(), audience=AudienceStatus()), settings.unguarded
        shared_with = settings.share_gemini_memory_with
        is_asked = bool(shared_with) or any(store.place.kind == PROJECT_MEMORY.name for store in snapshot.stores)
        gemini = shared_with if is_asked else None
        if (wanted, gemini) == self._shown:
            return
        self._shown = wanted, gemini
        focused = self.focusWidget()
        focused_name = focused.objectName() if focused and focused.hasFocus() else ""
        add = button(tr("Choose a file…"), partial(connecting.offer_rules_file, self._actions))
        add.setObjectName("rules")
        meaning = tr(
            "Writes the rules for keeping memory into a marked block of a file such as AGENTS.md. That agent's "
            "writes are not guarded."
        )
        denials = [self._denial(denial, denial.path in settings.unguarded) for denial in agents.denials]
        found = [*(self._host(host, agents, gemini) for host in agents.hosts), *self._profiles(agents)]
        rules = [form_line(tr("Rules file"), meaning, add), *map(self._rules, agents.rules_files)]
        denials = denials or [form_line(tr("Nothing has been denied."), "", None)]
        clear(self._above)
        clear(self._below)
        for layout, part in (
            (self._above, section(tr("Agents on this computer"), *found)),
            (self._below, section(tr("Any other agent"), *rules)),
            (self._below, section(tr("Recent denials"), *denials)),
        ):
            layout.addWidget(part)
            part.show()
        if focused_name and (again := self.findChildren(QAbstractButton, focused_name)):
            again[-1].setFocus()

    def _host(self, host: HostStatus, agents: Agents, gemini: tuple[str, ...] | None) -> QFrame:
        """Make an agent's line. `gemini` names the agents that get Gemini CLI's memory, or is None if it has none."""
        if not host.connected:
            state, detail = (tr("Not connected"), shorten(host.file)) if host.found else (tr("Not found"), "")
        else:
            state = tr("Reader") if host.reader else tr("Writer")
            detail = (
                tr("Last call {time}", time=clock_time(host.last_call))
                if host.last_call
                else tr("No call yet. It is connected from its next start.")
            )
        title = row(label(host.title, "strong"), label(state, "good" if host.connected else "chip"), STRETCH)
        shown = label(detail, "muted", wrap=True) if host.connected else ElidedLabel(detail, "muted")
        top = row(*self._buttons(host))
        text = column(title, spacing=4)
        if detail:
            text.addWidget(shown)
        top.insertLayout(0, text, 1)
        consents = [self._sharing(host)] if host.connected and agents.could_share_with(host.name) else []
        if host.connected and gemini is not None and could_get_gemini_memory(host.name):
            consents.append(self._gemini_sharing(host, host.name in gemini))
        return _with_todo(column(top, *consents, spacing=8) if consents else top, host)

    def _gemini_sharing(self, host: HostStatus, is_shared: bool) -> QFrame:
        box = QCheckBox(tr("Also give it what Gemini CLI remembers of a project"))
        box.setChecked(is_shared)
        box.setObjectName(f"share gemini {host.name}")
        box.setAccessibleName(tr("Share Gemini CLI's memory with {host}", host=host.title))
        warning = tr("This sends Gemini CLI's notes to the vendor of {host}'s model.", host=host.title)
        return self._consent(box, warning, partial(self._actions.set_member, "shareGeminiMemoryWith", host.name))

    def _sharing(self, host: HostStatus) -> QFrame:
        box = QCheckBox(tr("Also give it what Claude Code remembers of a project"))
        box.setChecked(bool(host.gets_claude_memory))
        box.setObjectName(f"share {host.name}")
        box.setAccessibleName(tr("Share Claude Code's memory with {host}", host=host.title))
        return self._consent(box, sharing_warning(host), partial(connecting.set_sharing, self._actions, host))

    def _consent(self, box: QCheckBox, warning: str, record: Callable[[bool], None]) -> QFrame:
        def save(shares: bool) -> None:
            self._shown = None  # If saving fails, the next snapshot puts the box back.
            record(shares)

        box.clicked.connect(save)
        return frame("", column(box, row(label(warning, "muted", wrap=True), margins=(24, 0, 0, 0)), spacing=2))

    def _profiles(self, agents: Agents) -> Iterator[QFrame]:
        host = agents.host_with_profiles
        if host is None or not host.connected:
            return
        if agents.chosen_profiles:
            meaning = tr("Only these get the memory: {profiles}.", profiles=one_line(", ".join(agents.chosen_profiles)))
        else:
            meaning = tr("Every profile gets the memory.")
        offer = partial(connecting.offer, self._actions, host, connects=True)
        yield form_line(tr("dsh profiles"), meaning, button(tr("Choose…"), offer))
        if agents.unlinked_profiles:
            names = one_line(", ".join(agents.unlinked_profiles))
            meaning = tr("These run the dsh-engramory plugin with settings of their own: {profiles}.", profiles=names)
            yield form_line(tr("dsh profiles that are not linked"), meaning, button(tr("Link…"), offer))

    def _rules(self, rules: HostStatus) -> QFrame:
        top = row(*self._buttons(rules))
        top.insertWidget(0, ElidedLabel(shorten(rules.file)), 1)
        return _with_todo(top, rules)

    def _buttons(self, host: HostStatus) -> Iterator[QPushButton]:
        def named(widget: QPushButton, slot: str) -> QPushButton:
            widget.setAccessibleName(f"{widget.text()} {host.title}")
            widget.setObjectName(f"{slot} {host.file}")
            return widget

        plan = partial(connecting.offer, self._actions, host)
        if host.outdated:
            yield named(button(tr("Repair…"), partial(plan, connects=True), role="primary"), "main")
        elif host.connected and host.name in TITLES:
            flip = partial(self._actions.set_member, "readerHosts", host.name, not host.reader)
            yield named(button(tr("Make a writer") if host.reader else tr("Make a reader"), flip), "role")
        if host.connected:
            yield named(button(tr("Disconnect…"), partial(plan, connects=False)), "main")
        elif host.found:
            yield named(button(tr("Connect…"), partial(plan, connects=True), role="primary"), "main")

    def _denial(self, denial: Denial, exempt: bool) -> QFrame:
        who = TITLES.get(denial.host) or one_line(denial.host)
        heading = row(ElidedLabel(who, "strong"), label(clock_time(denial.time), "muted"), STRETCH)
        text = column(heading, label(translated(denial_message(denial.summary)), wrap=True), spacing=3)
        layout = row(spacing=16, margins=(16, 11, 14, 11))
        layout.addLayout(text, 1)
        if denial.path:
            path = ElidedLabel(one_line(shorten(denial.path)), "muted")
            path.setToolTip(tooltip(denial.path))
            text.addWidget(path)
            if exempt:
                layout.addWidget(label(tr("No longer guarded"), "muted"))
            elif denial.exemptible:
                exempt_it = partial(self._actions.set_member, "unguarded", denial.path, True)
                layout.addWidget(button(tr("Not a memory index"), exempt_it), 0, Qt.AlignmentFlag.AlignVCenter)
        return frame("", layout)


def agents_banner(agents: Agents, actions: Actions) -> QWidget | None:
    """Make the store page's banner, if a connection needs repair, sharing is still to be offered, or none is made."""
    if outdated := [host for host in agents.hosts if host.outdated]:
        text = tr("The connection to {agents} needs repair.", agents=", ".join(host.title for host in outdated))
        return banner(
            text, "warn", button(tr("Repair…"), partial(connecting.offer, actions, outdated[0], connects=True))
        )
    if unasked := agents.not_asked_about_sharing:
        return _sharing_offer(unasked[0], actions)
    if agents.connected or not agents.hosts:
        return None
    found = [
        button(host.title, partial(connecting.offer, actions, host, connects=True))
        for host in agents.hosts
        if host.found
    ]
    for widget in found:
        widget.setAccessibleName(tr("Connect {host}", host=widget.text()))
    if not found:
        return banner(
            tr("No agent is guarded yet."), "accent", button(tr("Connect an agent"), actions.agents_wanted.emit)
        )
    return banner(tr("No agent is guarded yet. Connect:"), "accent", *found)


def _sharing_offer(host: HostStatus, actions: Actions) -> QWidget:
    """Offer Claude Code's memory to an agent that was connected without being asked. Either answer ends the offer."""
    question = tr(
        "Give {host} what Claude Code remembers of each project? This sends those notes to the vendor of its model. "
        "Without them, it misses the project facts that you tell Claude Code, or an agent that shares its notes.",
        host=host.title,
    )
    answer = partial(connecting.set_sharing, actions, host)
    yes, no = button(tr("Share"), lambda: answer(True)), button(tr("Do not share"), lambda: answer(False))
    return banner(question, "accent", yes, no)


def _with_todo(top: QBoxLayout, host: HostStatus) -> QFrame:
    """Put a banner under an agent's line if the user still has something to do for that agent."""
    todo = [banner(translated(host.todo), "warn")] if host.todo else []
    return frame("", column(top, *todo, spacing=10, margins=(16, 12, 14, 12)))
