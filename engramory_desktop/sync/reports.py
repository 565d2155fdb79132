"""What sync has to tell the user, in forms that can be stored between runs."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from engramory_desktop.db.forgotten import Erasure
from engramory_desktop.messages import Message

# `held`: a loss waits for the user. `missing`: the folder is gone or offline. `waiting`: its project is not here yet.
# `unsure`: a question about its project is open. `settling`: a change waits until the store has been quiet for a while.
State = Literal["synced", "held", "missing", "waiting", "unsure", "settling", "left out", "failed"]
Code = Literal["secret", "loss", "missing", "offline", "refused", "question", "failed", "alert"]


class Notice(NamedTuple):
    """Something that did not travel, or an `alert` about a loss that did. `path` is its store's, if it has one here."""

    code: Code
    message: Message
    path: str = ""
    file: str = ""


class Conflict(NamedTuple):
    """A note that holds two texts, because this machine and another changed it in the same place."""

    real: str  # Its store's real path.
    file: str
    machine: str
    time: float
    theirs: str = ""  # The id of the other machine's version.


class StoreState(NamedTuple):
    """How a store fared. One that was never sent has no `folder` in the repository."""

    name: str
    path: str
    folder: str
    state: State


class Status(NamedTuple):
    """Whether sync is on, and how its last run went. The counts are of files."""

    is_on: bool = False
    target: str = ""  # Without credentials.
    machine: str = ""
    last_success: float | None = None
    error: Message | None = None
    stores: Sequence[StoreState] = ()
    notices: Sequence[Notice] = ()
    sent: int = 0
    received: int = 0


class Overview(NamedTuple):
    """All that the window shows of sync."""

    status: Status
    conflicts: Sequence[Conflict] = ()
    erasures: Sequence[Erasure] = ()


def message_from(stored: Sequence[Any]) -> Message:
    """Rebuild a message from the lists that JSON has made of it."""
    template, values = stored
    return Message(template, tuple((name, message_from(one) if isinstance(one, list) else one) for name, one in values))


def notices_from(stored: Sequence[Any]) -> list[Notice]:
    return [Notice(code, message_from(message), path, file) for code, message, path, file in stored]


def status_from(stored: Sequence[Any]) -> Status:
    status = Status(*stored)
    return status._replace(
        error=status.error and message_from(status.error),
        stores=[StoreState(*one) for one in status.stores],
        notices=notices_from(status.notices),
    )
