"""Which language the app speaks, to the user and to agents."""

from collections.abc import Mapping

from engramory_desktop.hosts.dsh import home as dsh_home
from engramory_desktop.settings.folders import HostHomes
from engramory_desktop.settings.schema import Settings, language_of


def language(settings: Settings, homes: HostHomes, system: str) -> str:
    """`zh` or `en`: the setting, else dsh's, else the system's."""
    return language_of(settings.language or dsh_home.language(homes.dsh) or system)


def system_language(environ: Mapping[str, str]) -> str:
    if named := next(filter(None, map(environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None):
        return named
    import locale

    return (locale.getlocale()[0] or "").replace("Chinese", "zh")
