"""What the app needs from a host that has profiles, each of which may have memory settings of its own."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from engramory_desktop.messages import Message
from engramory_desktop.settings.schema import Settings

if TYPE_CHECKING:
    from engramory_desktop.hosts.config_files.changes import ConfigChange

EVERY_PROFILE: tuple[str, ...] = ()  # The choice that names no profile. It also covers those that are made later.


class Profile(NamedTuple):
    """One of a host's profiles, as it will be once a plan is carried out."""

    name: str
    chosen: bool
    runs_plugin: bool = False
    is_chat: bool = False  # Whether other people write in it.
    character: str | None = None
    open_to_guests: bool = True  # Whether a guest who writes in it gets the memory.
    problem: Message | None = None  # Why its settings cannot be read.


class LinkPlan(NamedTuple):
    """What connecting or disconnecting a host does to its profiles and to the app's settings, besides its wiring."""

    settings: Mapping[str, Any] = {}
    characters: Mapping[str, Mapping[str, Any] | None] = {}  # The keys to set, by name. None removes the character.
    changes: "tuple[ConfigChange, ...]" = ()
    skipped: tuple[Message, ...] = ()
    chosen: tuple[str, ...] = EVERY_PROFILE
    profiles: tuple[Profile, ...] = ()
    stores: Mapping[str, bool] = {}  # The folders to add to the `stores` setting (True), or to take out of it.

    @property
    def is_empty(self) -> bool:
        return not (self.settings or self.characters or self.changes or self.stores)

    def settings_diff(self) -> str:
        """Return the change to the app's settings in the form of a diff."""

        def lines(values: Mapping[str, Any]) -> list[str]:
            return [
                f"+{key} = {json.dumps(value, ensure_ascii=False)}" if value else f"-{key}"
                for key, value in values.items()
            ]

        changed = lines(self.settings)
        changed += [f"{'+' if is_added else '-'}stores: {path}" for path, is_added in self.stores.items()]
        for name, values in self.characters.items():
            table = f"[characters.{json.dumps(name, ensure_ascii=False)}]"
            changed += [f"-{table}"] if values is None else [f"+{table}", *lines(values)]
        return "\n".join(["--- settings.toml", "+++ settings.toml", *changed]) if changed else ""


class ProfileLinks(Protocol):
    problems: dict[str, Message]  # Why a profile could not be kept in step, by its name.

    def chosen(self) -> tuple[str, ...] | None:
        """Return the profiles that are connected, or None if the host is not."""

    def unlinked(self) -> list[str]:
        """Return the connected profiles that have memory settings and are not kept in step."""

    def plan(self, chosen: Sequence[str] | None = None, chats: Collection[str] | None = None) -> LinkPlan:
        """Plan connecting the `chosen` profiles. In `chats` other people write. None keeps or proposes a choice."""

    def link(self, plan: LinkPlan) -> None: ...

    def plan_unlinking(self) -> LinkPlan: ...

    def unlink(self) -> None: ...

    def keep_in_step(self) -> None:
        """Write the app's changed settings to the profiles, and follow a profile into social mode."""

    def settings_for(self, profile: str, settings: Settings) -> Settings:
        """Return the app's settings with the values that this profile has for itself."""
