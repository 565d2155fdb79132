"""What the user can see and change about the models that Dream calls."""

import contextlib
from typing import NamedTuple

from engramory_desktop.dream.model import asking, vendors
from engramory_desktop.dream.outcomes import ModelError, Run, latest_runs
from engramory_desktop.service.dream import model_picking
from engramory_desktop.service.dream.controls import Model
from engramory_desktop.service.dream.runs import DreamRuns
from engramory_desktop.settings.dream import DreamSettings, Provider
from engramory_desktop.settings.file import SettingsFile

_LOCAL_SECONDS = 2


class DreamStatus(NamedTuple):
    settings: DreamSettings
    runs: list[Run]  # The latest calls to a model, newest first.
    calls_today: int
    is_full: bool  # Dream observes as many conversations as it may, and takes on no new one.
    storage_failed: bool
    held_back: int  # The messages that wait because a model could not answer.


class LocalServer(NamedTuple):
    """A server for models that is running on this computer."""

    preset: str
    models: list[str]


class DreamModels:
    """Tests, picks and drops Dream's models, and reports on their use."""

    def __init__(self, runs: DreamRuns, settings_file: SettingsFile) -> None:
        self._runs, self._settings_file = runs, settings_file

    def status(self) -> DreamStatus:
        settings, runs = self._settings_file.current().dream, self._runs
        shown_path = runs.projects.shown_paths(one_each=True)
        return DreamStatus(
            settings=settings,
            runs=[run._replace(project=shown_path(run.project)) for run in latest_runs(runs.storage)],
            calls_today=runs.controls.calls_today(),
            is_full=runs.inbox.is_full(settings.max_sessions),
            storage_failed=runs.storage.storage_failed,
            held_back=runs.inbox.count_ripe() if runs.retries.is_holding() else 0,
        )

    def list_models(self, provider: Provider, key: str) -> list[str]:
        """Return the names of a provider's models. If `key` is empty, the saved one is used. Raises `ModelError`."""
        return sorted(self._runs.controls.list_models(provider, key or None), key=str.casefold)

    def find_local(self) -> LocalServer | None:
        """Look for Ollama and llama.cpp at their usual addresses, and return the first that has a model for chat."""
        for name, preset in vendors.PRESETS.items():
            if asking.is_local(preset.base_url):
                with contextlib.suppress(ModelError):
                    listed = asking.list_models(Provider(name, preset.base_url, timeout_seconds=_LOCAL_SECONDS), None)
                    # A model with "cloud" in its name is one that Ollama runs on another computer.
                    if models := [one for one in listed if "embed" not in one.lower() and "cloud" not in one.lower()]:
                        return LocalServer(name, models)
        return None

    def test(self, model: Model, key: str) -> None:
        """Ask a model a question that holds none of the user's words. Raises `ModelError` if it answers wrongly.

        `key` is a key that has not been saved yet. If it is empty, the saved one is used.
        """
        self._runs.controls.test(model, key or None)

    def pick(self, model: Model, key: str, purpose: model_picking.Purpose) -> None:
        """Use a model for observing, merging or both, and save its key unless that is empty."""
        model_picking.pick(self._settings_file, *model, key, purpose)
        self._runs.retries.end_wait(model)

    def stop_using(self) -> None:
        """Remove every model and provider from the settings, and their keys from the keyring."""
        model_picking.unpick(self._settings_file)
