"""Decides which language the app speaks, both to the user and to agents."""

from collections.abc import Mapping

from engramory_desktop.hosts.descriptor import Homes
from engramory_desktop.hosts.registry import HOSTS
from engramory_desktop.settings.schema import Settings, language_of


def language(settings: Settings, homes: Homes, system: str) -> str:
    """Return `zh` or `en`: from the setting, else from a host in which the user chose one, else from the system."""
    chosen_in_hosts = (host.language(homes) for host in HOSTS.values())
    return language_of(settings.language or next(filter(None, chosen_in_hosts), system))


def system_language(environ: Mapping[str, str]) -> str:
    """Return the name of the system's language, from the environment or else from the locale."""
    if named := next(filter(None, map(environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), None):
        return named
    import locale

    return (locale.getlocale()[0] or "").replace("Chinese", "zh")
