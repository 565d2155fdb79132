"""Saves the user's choice of models for Dream. Nothing here calls a model."""

import re
from typing import Literal

from engramory_desktop.dream.model import keys
from engramory_desktop.dream.model.vendors import PRESETS
from engramory_desktop.messages import UserError, say
from engramory_desktop.settings.dream import DreamSettings, Provider, Route, as_url, as_variable
from engramory_desktop.settings.file import SettingsFile

Purpose = Literal["both", "observe", "dream"]


def model_from(
    settings: DreamSettings, address: str, variable: str, model: str, effort: str | None
) -> tuple[Provider, Route]:
    """Check what the user typed, and turn it into a model."""
    provider = provider_from(settings, address, variable)
    if not model.strip():
        raise UserError(say("Name the model."))
    return provider, Route(provider.name, model.strip(), effort)


def provider_from(settings: DreamSettings, address: str, variable: str) -> Provider:
    """Check what the user typed, and turn it into a provider. A known one with this address keeps its name."""
    if (url := as_url(address)) is None:
        raise UserError(say("The address must start with http:// or https://, and hold no password or query."))
    if variable.strip() and not as_variable(variable.strip()):
        raise UserError(say("Give the variable's name, such as DEEPSEEK_API_KEY, and not the key itself."))
    name = next((key for key, preset in PRESETS.items() if preset.base_url == url), "")
    if not name or settings.provider(name):
        name = re.sub(r"\W+", "-", url.partition("//")[2], flags=re.ASCII).strip("-")
    known = (provider for provider in settings.providers if provider.base_url == url and "." not in provider.name)
    return next(known, Provider(name, url))._replace(api_key_env=variable.strip() or None)


def pick(file: SettingsFile, provider: Provider, route: Route, key: str, purpose: Purpose) -> None:
    """Save a model for a purpose, with its provider and key.

    If the other purpose has no model yet, it gets one too. Otherwise it could fall back on a conversation's own model,
    which the user did not pick.
    """
    if key:
        keys.save_key(provider.base_url, key)
    now, table = file.current().dream, f"providers.{provider.name}"
    values: dict[str, object] = {f"{table}.baseUrl": provider.base_url, f"{table}.apiKeyEnv": provider.api_key_env}
    for name, own in (("observe", now.observe_model), ("dream", now.dream_model)):
        if purpose in ("both", name):
            values[f"dream.{name}Model"] = route.spelt()
        elif own is None:
            values[f"dream.{name}Model"] = (now.default_model or route).spelt()
    file.update(values)


def unpick(file: SettingsFile) -> None:
    """Remove Dream's models and keys. The providers go too, because an agent could name a model on one."""
    providers = file.current().dream.providers
    file.update(dict.fromkeys(("dream.observeModel", "dream.dreamModel", "dream.defaultModel", "providers")))
    for provider in providers:
        keys.save_key(provider.base_url, None)
