"""The desk's databases. Loading SQLite is a sixth of a hook call, and most tool calls can do without."""

import time
from collections.abc import Callable

from engramory_desktop.db.agents import AgentRecords, Denial
from engramory_desktop.db.sessions import Sessions
from engramory_desktop.files.paths import is_network, resolve
from engramory_desktop.service.agents.calls import Caller, Decision
from engramory_desktop.service.agents.conversations import Conversations


class AgentDatabases:
    def __init__(self, data_folder: str, on_error: Callable[[], None]) -> None:
        self.records = AgentRecords(data_folder)
        self.sessions = Sessions(self.records.database)
        self.conversations = Conversations(self.sessions, data_folder, on_error)

    def add_call(self, caller: Caller) -> None:
        self.records.add_call(caller.host)
        project = resolve(caller.cwd) if caller.cwd and not is_network(caller.cwd) else None
        if project and project not in self.records.projects():
            self.records.add_project(project)

    def add_denial(self, caller: Caller, decision: Decision) -> None:
        summary = (decision.reason or "").partition("\n")[0].partition(". ")[0].removesuffix(".") + "."
        self.records.add_denial(Denial(time.time(), caller.host, summary, decision.path, decision.exemptible))
