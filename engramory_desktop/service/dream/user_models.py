"""What the user can see and change about the models that Dream calls."""

from typing import NamedTuple

from engramory_desktop.dream.outcomes import Run, latest_runs
from engramory_desktop.service.dream import model_picking
from engramory_desktop.service.dream.controls import Model
from engramory_desktop.service.dream.runs import DreamRuns
from engramory_desktop.settings.dream import DreamSettings
from engramory_desktop.settings.file import SettingsFile


class DreamStatus(NamedTuple):
    settings: DreamSettings
    runs: list[Run]  # The latest calls to a model, newest first.
    calls_today: int
    is_full: bool  # Dream observes as many conversations as it may, and takes on no new one.
    storage_failed: bool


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
        )

    def test(self, model: Model, key: str) -> None:
        """Ask a model a question that holds none of the user's words. Raises `ModelError` if it answers wrongly.

        `key` is a key that has not been saved yet. If it is empty, the saved one is used.
        """
        self._runs.controls.test(model, key or None)

    def pick(self, model: Model, key: str, purpose: model_picking.Purpose) -> None:
        """Use a model for observing, merging or both, and save its key unless that is empty."""
        model_picking.pick(self._settings_file, *model, key, purpose)

    def stop_using(self) -> None:
        """Remove every model and provider from the settings, and their keys from the keyring."""
        model_picking.unpick(self._settings_file)
