"""Connecting, repairing and disconnecting an agent: plan the change in the background, show it, and then make it."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.messages import UserError
from engramory_desktop.service.connections.connecting import RULES, Agents, HostStatus, Plan
from engramory_desktop.service.connections.outlook import Outlook
from engramory_desktop.settings.folders import absolute
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.dialogs.connect import Choices, PlanDialog, offers_profiles
from engramory_desktop.ui.texts import tr, translated
from engramory_desktop.ui.widgets.profile_list import ProfileList


def offer(actions: Actions, host: HostStatus, *, connects: bool, shares: bool = True) -> None:
    """Say what connecting or disconnecting an agent does, and do it if the user agrees. `shares` is proposed."""
    connections = actions.service.connections

    def work() -> tuple[Plan, Agents, Outlook | None]:
        plan = connections.plan(host.name, host.file, connects=connects)
        is_new = connects and host.name != RULES and not host.connected
        return plan, connections.agents(), connections.outlook(host.name) if is_new else None

    def ask(planned: tuple[Plan, Agents, Outlook | None]) -> None:
        plan, agents, outlook = planned
        if plan.is_empty and not offers_profiles(plan):
            actions.changed.emit()
            return
        dialog = PlanDialog(plan, host, agents, actions.autostart.is_on(), outlook)
        dialog.share.setChecked(shares)
        dialog.confirmed.connect(lambda choices: _carry_out(actions, dialog.plan, choices))
        if dialog.profiles:
            dialog.profiles.changed.connect(partial(_plan_again, actions, dialog, dialog.profiles))
        actions.show(dialog)

    actions.in_background(work, tr("Not changed"), ask)


def connect_all(actions: Actions, hosts: Sequence[HostStatus], shares: Mapping[str, bool], starts: bool) -> None:
    """Connect these agents, to which the user has agreed. One that fails does not stop the others.

    An agent with profiles gets its dialog, because only the user knows in which of them other people write.
    `shares` says for each agent that was asked about whether it gets Claude Code's memory.
    """
    connections = actions.service.connections

    def work() -> tuple[list[HostStatus], list[UserError]]:
        to_ask, errors = [], []
        for host in hosts:
            try:
                if offers_profiles(plan := connections.plan(host.name, connects=True)):
                    to_ask.append(host)
                else:
                    connections.carry_out(plan, shares=shares.get(host.name))
            except UserError as error:
                errors.append(error)
        return to_ask, errors

    def done(result: tuple[list[HostStatus], list[UserError]]) -> None:
        to_ask, errors = result
        _after_change(actions, [host.name for host in hosts if host not in to_ask], starts)
        for host in to_ask:
            offer(actions, host, connects=True, shares=shares.get(host.name, True))
        for error in errors:
            actions.report(tr("Not changed"), error)

    actions.in_background(work, tr("Not changed"), done)


def offer_rules_file(actions: Actions) -> None:
    """Let the user pick a rules file, and offer to write the memory rules into it."""
    title, keep = tr("Choose or name a rules file"), QFileDialog.Option.DontConfirmOverwrite
    file, _ = QFileDialog.getSaveFileName(QApplication.activeWindow(), title, absolute("~/AGENTS.md"), options=keep)
    if file:
        offer(actions, HostStatus(RULES, absolute(file), found=True), connects=True)


def set_sharing(actions: Actions, host: HostStatus, shares: bool) -> None:
    """Record whether an agent is given Claude Code's memory."""
    actions.write(lambda: actions.service.connections.set_sharing(host.name, shares))


def _plan_again(actions: Actions, dialog: PlanDialog, profiles: ProfileList) -> None:
    """Work out the plan for the profiles as they are now ticked, and show it in the dialog."""
    service, host, chosen, answers = actions.service, dialog.plan.host, profiles.chosen(), profiles.chats()
    if chosen is None:
        dialog.await_plan(tr("Tick at least one profile."))
        return

    def work() -> Plan:
        unlisted = [name for name in service.settings_file.current().chat_profiles if name not in answers]
        chats = [*unlisted, *(name for name, is_chat in answers.items() if is_chat)]
        return service.connections.plan(host, connects=True, profiles=chosen, chat_profiles=chats)

    def show(result: Plan | UserError) -> None:
        if not isValid(dialog) or (profiles.chosen(), profiles.chats()) != (chosen, answers):
            return  # The dialog has closed, or a newer plan is on its way.
        if isinstance(result, UserError):
            dialog.await_plan(translated(result.message))
        else:
            dialog.show_plan(result)

    dialog.await_plan()
    actions.attempt(work, show)


def _carry_out(actions: Actions, plan: Plan, choices: Choices) -> None:
    def work() -> None:
        actions.service.connections.carry_out(plan, reader=choices.reader, shares=choices.share_claude_memory)

    connected = [plan.host] if plan.connects else []
    actions.in_background(work, tr("Not changed"), lambda _: _after_change(actions, connected, choices.start_at_login))


def _after_change(actions: Actions, connected: Sequence[str], starts_at_login: bool) -> None:
    if starts_at_login:
        actions.set_autostart(True)
    can_be_owners_alone = any(host in HOSTS and not HOSTS[host].carries_chats for host in connected)
    if can_be_owners_alone and actions.service.settings_file.current().social:
        actions.choose_owner_hosts()
    actions.changed.emit()
    actions.agents_wanted.emit()  # The Agents page shows anything that is left for the user to do.
