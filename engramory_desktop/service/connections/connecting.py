"""Connects and disconnects agents, and reports the state of each connection.

A change has two steps. `plan` works out the edits to the host's files, so that they can be shown, and `carry_out` makes
them. For each edited file the app keeps a receipt, from which disconnecting restores the file exactly. A rules file
such as AGENTS.md is handled as a host named `rules`.
"""

import contextlib
import os
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import engramory_desktop
from engramory_desktop.db.agents import Denial, Wired
from engramory_desktop.db.database import UNUSABLE
from engramory_desktop.files import bundle
from engramory_desktop.files.paths import shorten, stamp
from engramory_desktop.hosts.config_files import changes
from engramory_desktop.hosts.config_files.changes import ConfigChange, PartState
from engramory_desktop.hosts.config_files.marked_block import MarkedBlock
from engramory_desktop.hosts.config_files.part import ConfigFile, Part, Receipt
from engramory_desktop.hosts.profiles import EVERY_PROFILE, LinkPlan
from engramory_desktop.hosts.registry import HOSTS, OWN_MEMORIES, TITLES, host_homes
from engramory_desktop.hosts.setup import Installation, Setup
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.projects.kept_stores import kept_stores_folder
from engramory_desktop.projects.places import global_path
from engramory_desktop.projects.slots import slot_of_kept
from engramory_desktop.recall.skill import companion_rules, rules_for_files
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.databases import AgentDatabases
from engramory_desktop.service.agents.resolving import CallResolver
from engramory_desktop.service.audiences import Audiences, AudienceStatus, Conversation
from engramory_desktop.service.connections.leaving import LeftStore, stores_left_by
from engramory_desktop.service.connections.outlook import Outlook, outlook_for
from engramory_desktop.service.connections.sharing import RECEIVERS, consent, set_consent, withdraw_consent
from engramory_desktop.settings.file import SettingsFile
from engramory_desktop.settings.folders import AppFolders
from engramory_desktop.store.cap import cap_for
from engramory_desktop.store.listing import list_folder

RULES = "rules"
_SKILL_SIZE = 5_000
_OUTDATED = say(
    "Its connection is incomplete, or was made when the app had another location or other settings. "
    "Repair it by connecting again."
)
_OUTDATED_RULES = say("Its rules are from another version or other settings. Connect it again to renew them.")


class HostStatus(NamedTuple):
    """The state of one agent's connection, or of one rules file."""

    name: str
    file: str
    found: bool
    connected: bool = False
    reader: bool = False
    last_call: float | None = None
    outdated: bool = False
    todo: Message | None = None
    has_own_memory: bool = False
    gets_claude_memory: bool | None = None  # None until the user has said yes or no.

    @property
    def title(self) -> str:
        return TITLES.get(self.name) or os.path.basename(self.file)

    @property
    def can_be_owners_alone(self) -> bool:
        """Whether the user can declare that only they write through this host."""
        return self.name in HOSTS and not HOSTS[self.name].carries_chats


class Agents(NamedTuple):
    """Everything that the Agents page shows."""

    hosts: tuple[HostStatus, ...] = ()
    rules_files: tuple[HostStatus, ...] = ()
    denials: tuple[Denial, ...] = ()
    conversations: tuple[Conversation, ...] = ()  # The latest. `Audiences.page` gives the others.
    audience: AudienceStatus = AudienceStatus()
    unlinked_profiles: tuple[str, ...] = ()  # A connected host's profiles that have memory settings of their own.
    chosen_profiles: tuple[str, ...] = EVERY_PROFILE
    link_problems: tuple[Message, ...] = ()
    host_with_profiles: HostStatus | None = None
    has_synced_own_memory: bool = False  # Whether sync has brought a host's own store from another machine.

    @property
    def connected(self) -> list[HostStatus]:
        return [host for host in self.hosts if host.connected]

    def could_share_with(self, name: str) -> bool:
        """Tell whether another host keeps stores of its own that this one could be given."""
        is_installed = any(host.found for host in self.hosts if host.name in OWN_MEMORIES)
        return name in RECEIVERS and (is_installed or self.has_synced_own_memory)

    @property
    def not_asked_about_sharing(self) -> list[HostStatus]:
        """The connected agents that could be given Claude Code's memory, and for which the user has not answered."""
        return [host for host in self.connected if host.gets_claude_memory is None and self.could_share_with(host.name)]

    def other_writers(self, name: str) -> list[str]:
        return [host.title for host in self.connected if not host.reader and host.name != name]


class Plan(NamedTuple):
    """What connecting or disconnecting one agent would do."""

    host: str
    changes: tuple[ConfigChange, ...]  # One for each of the host's files.
    connects: bool
    linking: LinkPlan = LinkPlan()
    left_stores: tuple[LeftStore, ...] = ()  # The stores that a disconnected agent will no longer be given.

    @property
    def is_empty(self) -> bool:
        return not self.files and self.linking.is_empty

    @property
    def files(self) -> list[str]:
        """The paths of the host's own files that the plan changes."""
        return [change.path for change in self.changes if not change.is_empty]

    def diff(self) -> str:
        """Return the change to every file as a diff, including the change to the app's settings."""
        own = self.linking.settings_diff()
        return "\n".join(filter(None, [own, *(change.diff() for change in (*self.linking.changes, *self.changes))]))


class Connections:
    def __init__(
        self,
        folders: AppFolders,
        settings: SettingsFile,
        environ: Mapping[str, str],
        resolver: CallResolver,
        databases: AgentDatabases,
        audiences: Audiences,
    ) -> None:
        self._folders = folders
        self._settings = settings
        self._environ = environ
        self._resolver = resolver
        self._databases = databases
        self._audiences = audiences
        self._records = databases.records()
        self._links = databases.profile_links()
        self._known: dict[str, tuple[object, HostStatus]] = {}
        self._part_states: dict[str, tuple[object, PartState | Message]] = {}

    def installation(self) -> Installation:
        """Describe this copy of the app, as far as a host needs to know it to start the hook and the tools."""
        homes, settings = host_homes(self._environ), self._settings.current()
        options = [part for name, path in self._folders._asdict().items() for part in (f"--{name}", path)]
        for host in HOSTS.values():
            if host.home_option and self._environ.get(host.home_variable):
                options += [host.home_option, homes.of(host)]
        root = os.path.dirname(os.path.dirname(os.path.abspath(engramory_desktop.__file__)))
        largest_index = max(cap_for(settings).max_bytes, *(own.cap.characters.most for own in OWN_MEMORIES.values()))
        size = 2 * largest_index + max(len(settings.skill or ""), _SKILL_SIZE)
        socket, is_bundle = self._folders.socket, bool(bundle.libraries())
        return Installation(_python(), root, tuple(options), socket, self._environ, homes, size, is_bundle)

    def agents(self) -> Agents:
        settings = self._resolver.settings()
        wired, calls, agents = self._wired(), dict[str, float](), Agents()
        with contextlib.suppress(*UNUSABLE):  # The catalog tells the user about an unusable database.
            calls, recent = self._records.last_calls(), self._audiences.page().conversations
            agents = Agents(denials=self._records.denials(), conversations=recent, audience=self._audiences.status())
        hosts = {name: self._status(name, self._setup(name), wired, calls.get(name)) for name in TITLES}
        files = (
            self._status(RULES, self._setup(RULES, file), wired, None) for file in wired if wired[file].host == RULES
        )
        unlinked = (links.unlinked() for name, links in self._links.items() if hosts[name].connected)
        problems = [problem for links in self._links.values() for problem in links.problems.values()]
        kept = list_folder(kept_stores_folder(host_homes(self._environ).user))
        return agents._replace(
            has_synced_own_memory=any(slot_of_kept(entry.name).kind in OWN_MEMORIES for entry in kept),
            hosts=tuple(hosts.values()),
            rules_files=tuple(file for file in files if file.connected or file.todo),
            unlinked_profiles=tuple(profile for profiles in unlinked for profile in profiles),
            host_with_profiles=next((hosts[name] for name in self._links), None),
            link_problems=tuple(problems if settings.linked_profiles or settings.plugin_profiles else ()),
            chosen_profiles=tuple(name for links in self._links.values() for name in links.chosen() or ()),
        )

    def plan(
        self,
        host: str,
        file: str | None = None,
        *,
        connects: bool,
        profiles: Sequence[str] | None = None,
        chat_profiles: Collection[str] | None = None,
    ) -> Plan:
        """Work out what connecting or disconnecting would change. For the host `rules`, `file` names the file.

        For a host with profiles, `profiles` are those to connect, and `chat_profiles` are those in which other people
        write. Where either is None, the present choice is kept, or one is proposed.
        """
        links, linking = self._links.get(host), LinkPlan()
        if links:
            linking = links.plan(profiles, chat_profiles) if connects else links.plan_unlinking()
        setup = self._setup(host, file, linking.chosen)
        wired = self._wired()
        targets = [(target, _receipt(wired, target.path)) for target in setup.targets]
        if not connects:
            plan = Plan(host, tuple(changes.plan_removing(*target) for target in targets), False, linking)
            return plan._replace(left_stores=self.stores_left_by(host)) if plan.files and host != RULES else plan
        if host == RULES and not os.path.isdir(folder := os.path.dirname(setup.file)):
            raise UserError(say("{path} is not a folder.", path=folder))
        first, *others = (changes.plan_adding(*target) for target in targets)
        return Plan(host, (first._replace(receipt=first.receipt | setup.receipt()), *others), True, linking)

    def stores_left_by(self, host: str) -> tuple[LeftStore, ...]:
        """List the stores that an agent is given now, and will not be given once it is disconnected."""
        settings = self._settings.current()
        if links := self._links.get(host):
            # A character that connecting made from a profile's plugin is removed, and the plugin still gives its store.
            removed = {name for name, table in links.plan_unlinking().characters.items() if table is None}
            settings = settings._replace(
                characters=tuple(character for character in settings.characters if character.name not in removed)
            )
        return tuple(stores_left_by(host, settings, self._environ, self._databases))

    def outlook(self, host: str) -> Outlook:
        """Work out which notes an agent would be given once it is connected, and what they cost in tokens."""
        return outlook_for(self._resolver.resolve(Caller(host, None, {})), self._environ, self._databases)

    def set_sharing(self, host: str, shares: bool) -> None:
        """Record whether an agent is given Claude Code's memory. For Claude Code itself, this covers all others."""
        set_consent(self._settings, host, shares)

    def carry_out(self, plan: Plan, *, reader: bool | None = None, shares: bool | None = None) -> None:
        """Make a plan's changes. Where `reader` or `shares` is None, a connected agent keeps what it had."""
        reader = plan.host in self._settings.current().reader_hosts if reader is None else reader
        due, is_reader = [changes.refreshed(change) for change in plan.changes], reader and plan.connects
        # A reader is marked before it is wired and unmarked after, so that a failure in between never lets it write.
        if is_reader:
            self._set_reader(plan.host, True)
        if shares is False:  # For the same reason, a no comes before the wiring and a yes after it.
            self.set_sharing(plan.host, False)
        links = self._links.get(plan.host)
        if links and plan.connects:  # First, so that the bridge never runs without a profile's social mode.
            links.link(plan.linking)
        for change in due if plan.connects else reversed(due):  # The tools are never there without the hooks.
            self._apply(plan.host, change, plan.connects)
        if links and not plan.connects:  # Last, so that the bridge never runs without a profile's character.
            links.unlink()
        if not is_reader:
            self._set_reader(plan.host, False)
        if not plan.connects:
            withdraw_consent(self._settings, plan.host, was_connected=bool(plan.files))
        elif shares:
            self.set_sharing(plan.host, True)

    def disconnect_all(self) -> Iterator[str | UserError]:
        """Disconnect every agent and rules file. Yield each changed file, and each failure, which stops nothing."""
        wired = self._wired()
        for host in (*TITLES, RULES):
            is_out, was_connected = True, False
            for target in reversed(self._every_target(host, wired)):
                try:
                    if self._apply(host, changes.plan_removing(target, _receipt(wired, target.path)), False):
                        was_connected = True
                        yield target.path
                except UserError as error:
                    is_out = False
                    yield error
            try:
                if is_out and host in self._links:
                    self._links[host].unlink()
                if is_out:  # What is left of a reader's wiring must not let it write.
                    self._set_reader(host, False)
                withdraw_consent(self._settings, host, was_connected=was_connected)
            except UserError as error:
                yield error

    def _every_target(self, host: str, wired: dict[str, Wired]) -> list[ConfigFile]:
        """List a host's files, including any that were wired while a variable such as CODEX_HOME pointed elsewhere."""
        recorded = [path for path, record in wired.items() if record.host == host]
        if host == RULES:
            return [self._setup(RULES, path).targets[0] for path in recorded]
        here = self._setup(host).targets
        by_name = {os.path.basename(target.path): target for target in here}
        # A file of an unknown name is the host's last one, because only that one can go by two names.
        elsewhere = (by_name.get(os.path.basename(path), here[-1])._replace(path=path) for path in recorded)
        return list({target.path: target for target in (*here, *elsewhere)}.values())

    def _apply(self, host: str, change: ConfigChange, connects: bool) -> bool:
        made = changes.apply(change, self._folders.locks, 0o666 if host == RULES else 0o600)
        if not made.is_empty:
            with contextlib.suppress(*UNUSABLE):  # Without a receipt, disconnecting is only less exact.
                self._records.set_wired(made.path, host, made.receipt if connects else None)
        return not made.is_empty

    def _set_reader(self, host: str, reader: bool) -> None:
        if reader != (host in self._settings.current().reader_hosts):
            self._settings.set_member("readerHosts", host, reader)

    def _wired(self) -> dict[str, Wired]:
        with contextlib.suppress(*UNUSABLE):
            return self._records.wired()
        return {}

    def _setup(self, host: str, file: str | None = None, profiles: tuple[str, ...] | None = None) -> Setup:
        if host == RULES and file:
            return Setup((ConfigFile(file, self._rules_block()),))
        if host not in TITLES:
            raise UserError(
                say("There is no agent named {host}. Use one of: {known}.", host=host, known=", ".join(TITLES))
            )
        return HOSTS[host].setup(self.installation()._replace(profiles=profiles))

    def _rules_block(self) -> Part:
        settings = self._settings.current()
        store = shorten(global_path(settings, host_homes(self._environ)))  # A rules file is often committed.
        phrases = self._resolver.resolve(Caller(RULES, None, {})).phrases
        texts = [rules_for_files(settings, store, phrases, is_given_index=False)]
        if settings.companion:
            texts.append(companion_rules(phrases))
        return MarkedBlock("\n\n".join(texts))

    def _status(self, name: str, setup: Setup, wired: dict[str, Wired], last_call: float | None) -> HostStatus:
        settings, record = self._settings.current(), wired.get(setup.file)
        host, homes = HOSTS.get(name), host_homes(self._environ)
        found = host.is_installed(homes, self._environ) if host else os.path.isdir(os.path.dirname(setup.file))
        has_called = bool(last_call and record and last_call > record.written)
        key = [stamp(target.path) for target in setup.targets], settings, record, has_called
        if (known := self._known.get(setup.file)) is None or known[0] != key:
            status = self._wiring_status(HostStatus(name, setup.file, found), setup, wired, has_called)
            known = self._known[setup.file] = key, status
        is_reader = name in settings.reader_hosts
        return known[1]._replace(
            found=found,
            reader=is_reader,
            gets_claude_memory=consent(settings, name),
            last_call=last_call,
            has_own_memory=bool(host and host.loads_own_memory(homes)),
        )

    def _wiring_status(self, status: HostStatus, setup: Setup, wired: dict[str, Wired], has_called: bool) -> HostStatus:
        results = [self._part_state(target) for target in setup.targets]
        states = [result for result in results if isinstance(result, PartState)]
        status = status._replace(connected=any(state.is_in for state in states))
        if problems := [result for result in results if isinstance(result, Message)]:
            return status._replace(todo=problems[0])
        if not status.connected:
            return status
        if not all(state.is_current for state in states):
            return status._replace(outdated=True, todo=_OUTDATED_RULES if status.name == RULES else _OUTDATED)
        receipt = _receipt(wired, setup.file)
        try:
            todo = changes.read_with(setup.file, lambda text: setup.todo(text, receipt, has_called))
        except UserError as error:
            todo = error.message
        return status._replace(todo=todo)

    def _part_state(self, target: ConfigFile) -> PartState | Message:
        """Say whether our part is in a file and up to date. A file is parsed again only when it has changed."""
        key = stamp(target.path), self._settings.current()
        if (known := self._part_states.get(target.path)) is None or known[0] != key:
            try:
                known = key, changes.part_state(target)
            except UserError as error:
                known = key, error.message
            self._part_states[target.path] = known
        return known[1]


def _receipt(wired: dict[str, Wired], path: str) -> Receipt:
    return wired[path].receipt if path in wired else {}


def _python() -> str:
    """Return the interpreter's path, spelt the same however it was started, so the wiring does not look moved."""
    folder = os.path.dirname(sys.executable)
    plain = os.path.join(folder, "python.exe" if sys.platform == "win32" else "python")
    is_same = os.path.exists(plain) and (sys.platform == "win32" or sys.prefix != sys.base_prefix)
    return plain if is_same else sys.executable
