"""What the app needs to know about a host that keeps stores in our format and loads them by itself."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.store.cap import HostCap

# What decides where a host keeps a project's store. `default`: the project's path. `project`: the user's own settings
# for that project. `user`: settings that give all projects one folder. `closed`: the app must leave the folder alone,
# because the host's memory is switched off, or the repository's own files name the folder.
FolderSetting = Literal["default", "project", "user", "closed"]


class OwnStore(NamedTuple):
    path: str
    name: str
    stranded: bool = False  # Its project is gone.


class ProjectFolder(NamedTuple):
    """A folder that the host keeps for one project."""

    path: str
    project: str | None  # None if it belongs to none of the known projects.


class StoreSearch(Protocol):
    """Finds the host's stores that hold something. It may remember what it has read, to make the next search cheap."""

    config_name: str  # The folder in a project that can hold or name stores, such as `.claude`.

    def user_stores(self) -> list[OwnStore]:
        """Return the stores that belong to no project."""

    def stores_in(self, project: str) -> list[OwnStore]:
        """Return the stores that a project's `config_name` folder holds or names."""

    def project_folders(self, known_projects: Sequence[str]) -> list[ProjectFolder]:
        """Return the folders that the host keeps for projects, those with a store first."""

    def look_into(self, folder: ProjectFolder) -> tuple[str | None, list[OwnStore]]:
        """Return the folder's project, where that is certain, and the folder's stores."""

    def folder_served_by(self, store: str) -> str | None:
        """Return the folder after which a default store is named, which may be gone. None for any other store."""

    def files_worked_on(self, store: str, project: str) -> list[str]:
        """Return some files of a store's project that the host's conversations used, relative to the project."""


class OwnMemory(Protocol):
    index_name: str
    cap: HostCap

    def project_store(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> str:
        """Return the store that the host loads for a conversation in `cwd`. It need not exist."""

    def folder_setting(self, homes: Homes, cwd: str, environ: Mapping[str, str]) -> FolderSetting: ...

    def is_switched_on(self, homes: Homes, cwd: str | None, environ: Mapping[str, str]) -> bool:
        """Say whether the host tells its model about a memory folder in a conversation in `cwd`."""

    def default_store(self, homes: Homes, checkout: str) -> str:
        """Return the store for a checkout's path if no setting moves it. Reads nothing."""

    def namesakes(self, checkout: str) -> list[str]:
        """Return the folders beside a checkout that would get the same default store."""

    def is_easily_confused(self, checkout: str) -> bool:
        """Say whether the default store's name keeps so little of the checkout's that others will likely share it."""

    def store_by_spelling(self, path: str, homes: Homes) -> str | None:
        """Return the store that `path` is or lies in, if it is at one of the host's usual places. Reads nothing."""

    def store_holding(
        self, spelt: str, real: str, homes: Homes, cwd: str | None, environ: Mapping[str, str]
    ) -> str | None:
        """Return the host's store that holds a file, spelt the way of `spelt` or of `real`."""

    def search(self, homes: Homes) -> StoreSearch: ...
