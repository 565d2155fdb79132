"""What the app needs from a host whose profiles have memory settings of their own."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from engramory_desktop.messages import Message

if TYPE_CHECKING:
    from engramory_desktop.hosts.config_files.changes import Change


class LinkPlan(NamedTuple):
    """What connecting a host does to its profiles and to the app's settings, besides its own wiring."""

    settings: dict[str, Any]
    changes: "tuple[Change, ...]" = ()
    skipped: tuple[Message, ...] = ()


class ProfileLinks(Protocol):
    problems: dict[str, Message]  # Why a linked profile could not be kept in step, by its name.

    def unlinked(self) -> list[str]:
        """Return the profiles that have memory settings and are not linked."""

    def plan(self) -> LinkPlan: ...

    def link(self, plan: LinkPlan) -> None: ...

    def unlink(self) -> None: ...

    def keep_in_step(self) -> None:
        """Write the app's changed settings to the linked profiles, and follow a profile into social mode."""
