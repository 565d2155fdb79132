"""Reads Dream's settings from the `[dream]` and `[providers.NAME]` tables."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from engramory_desktop.messages import Message, say
from engramory_desktop.settings.kinds import COUNT, FLAG, TABLE, Kind, as_text, complaint, field_of


class Provider(NamedTuple):
    """A server that offers models, as one `[providers.NAME]` table describes it."""

    name: str
    base_url: str
    api_key_env: str | None = None
    timeout_seconds: int = 120


class Route(NamedTuple):
    """A choice of model: its provider, its name, and optionally its reasoning effort."""

    provider: str
    model: str
    effort: str | None = None

    def spelt(self) -> dict[str, str]:
        """Return the route with the keys that the settings file uses."""
        return {"provider": self.provider, "model": self.model} | (
            {"reasoningEffort": self.effort} if self.effort else {}
        )


class DreamSettings(NamedTuple):
    """The values of the `[dream]` table, together with the providers."""

    inject_enabled: bool = True
    dream_idle_enabled: bool = True
    idle_ms: int = 900_000
    max_sessions: int = 50_000
    max_calls_per_day: int = 200
    default_model: Route | None = None
    dream_model: Route | None = None
    observe_model: Route | None = None
    providers: tuple[Provider, ...] = ()

    def provider(self, name: str) -> Provider | None:
        return next((provider for provider in self.providers if provider.name == name), None)

    def resolve(self, own: Route | None, session_model: object = None) -> tuple[Provider, Route] | None:
        """Choose a model: `own` if it is set, else the conversation's if its provider is known, else the default.

        If the chosen route names a missing provider, the result is None rather than a model that the user did not pick.
        """
        named = as_route(session_model)
        route = own or (named if named and self.provider(named.provider) else self.default_model)
        provider = route and self.provider(route.provider)
        return (provider, route) if provider and route else None

    def spelt(self) -> dict[str, object]:
        """Return the `[dream]` values that are set, with the keys that the settings file uses."""
        values = {key: getattr(self, field_of(key)) for key in _DREAM}
        return {
            key: value.spelt() if isinstance(value, Route) else value
            for key, value in values.items()
            if value is not None
        }


def as_route(value: object) -> Route | None:
    provider, model, effort = (as_text(value.get(key)) if isinstance(value, dict) else None for key in _ROUTE_KEYS)
    return Route(provider, model, effort) if provider and model else None


def as_url(value: object) -> str | None:
    """Return an http or https address, or None.

    An address with a password or a query is refused, because it could put a key into the settings file.
    """
    found = (
        re.fullmatch(r"https?://[^\s/?#@]+(?:/[^\s?#]*)?", value.strip(), re.IGNORECASE)
        if isinstance(value, str)
        else None
    )
    return found[0].rstrip("/") if found else None


def as_variable(value: object) -> str | None:
    return value if isinstance(value, str) and re.fullmatch(r"[A-Za-z_]\w{0,99}", value, re.ASCII) else None


_ROUTE_KEYS = ("provider", "model", "reasoningEffort")
_ROUTE = Kind(as_route, say("a table with a provider and a model"))
_DREAM = {
    "injectEnabled": FLAG,
    "dreamIdleEnabled": FLAG,
    "idleMs": COUNT,
    "maxSessions": COUNT,
    "maxCallsPerDay": Kind(lambda value: 0 if value == 0 and value is not False else COUNT.read(value), COUNT.expected),
    "defaultModel": _ROUTE,
    "dreamModel": _ROUTE,
    "observeModel": _ROUTE,
}
_PROVIDER = {
    "baseUrl": Kind(as_url, say("an http or https address, with no password or query")),
    "apiKeyEnv": Kind(as_variable, say("the name of an environment variable")),
    "timeoutSeconds": COUNT,
}


def parse_dream(raw: Mapping[str, object], complaints: list[Message]) -> DreamSettings:
    """Read Dream's tables, adding to `complaints` for each value that is ignored. No complaint quotes a key."""

    def table(name: str, given: object) -> dict[str, Any]:
        if not isinstance(given, dict):
            complaints.append(complaint(name, "…", TABLE))
        return given if isinstance(given, dict) else {}

    def read(name: str, given: object, kinds: Mapping[str, Kind]) -> dict[str, Any]:
        values = {}
        for key, value in table(name, given).items():
            if key in kinds and (fitting := kinds[key].read(value)) is not None:
                values[field_of(key)] = fitting
            elif key in kinds and not (
                kinds[key] is _ROUTE and not any(value.values() if isinstance(value, dict) else [value])
            ):
                may_hold_key = kinds is _PROVIDER or kinds[key] is _ROUTE
                complaints.append(complaint(f"{name}.{key}", "…" if may_hold_key else value, kinds[key]))
            elif kinds is _PROVIDER and key.lower().replace("_", "") == "apikey":
                complaints.append(
                    say(
                        "{key} is ignored: a key belongs in the keyring, or in a variable that apiKeyEnv names.",
                        key=f"{name}.{key}",
                    )
                )
        return values

    listed = table("providers", raw.get("providers", {})).items()
    found = {name: read(f"providers.{name}", given, _PROVIDER) for name, given in listed}
    providers = tuple(Provider(name, **values) for name, values in found.items() if "base_url" in values)
    settings = DreamSettings(**read("dream", raw.get("dream", {}), _DREAM), providers=providers)
    routes = settings.default_model, settings.dream_model, settings.observe_model
    for name in sorted({route.provider for route in routes if route and not settings.provider(route.provider)}):
        complaints.append(say("Dream's model needs a table [providers.{name}] with a baseUrl.", name=name))
    return settings
