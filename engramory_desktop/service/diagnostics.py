"""Builds a report to paste into a bug report.

The report is assembled only from values that are known to be harmless. It never relies on filtering private ones out.
"""

import contextlib
import os
import platform
import sqlite3
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from importlib import metadata

from engramory_desktop import __version__
from engramory_desktop.dream.model.keys import has_keyring
from engramory_desktop.files import bundle
from engramory_desktop.files.paths import shorten
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.service import log
from engramory_desktop.service.facade import Service
from engramory_desktop.settings.schema import Settings, language_of

_LIBRARIES = ("PySide6-Essentials", "watchdog", "httpx2", "keyring")
_TAIL_LINES = 80
_TAIL_BYTES = 32_768


def diagnostics(service: Service, more: Mapping[str, object]) -> str:
    """Return the report, in English since it is for the maintainers. `more` adds facts that only the caller knows."""
    sections = {
        f"Engramory Desktop {__version__}": [*_system(service), *(f"{name}: {value}" for name, value in more.items())],
        "Stores": _stores(service),
        "Hosts": _hosts(service),
        "Settings": _settings(service.settings_file.current()),
        "Log": _tail(os.path.join(service.folders.logs, log.FILE)) or ["empty"],
    }
    return "\n\n".join("\n".join([f"## {title}", *lines]) for title, lines in sections.items()) + "\n"


def _system(service: Service) -> Iterator[str]:
    yield f"system: {_system_name()}"
    yield f"Python: {platform.python_version()}{', bundled' if bundle.libraries() else ''}"
    yield f"SQLite: {sqlite3.sqlite_version}"
    for name in _LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            yield f"{name}: {metadata.version(name)}"
    for name in ("XDG_CURRENT_DESKTOP", "XDG_SESSION_TYPE"):
        if value := service.environ.get(name):
            yield f"{name}: {value}"
    yield from (f"{name}: {shorten(path)}" for name, path in service.folders._asdict().items())
    yield f"can keep keys: {has_keyring()}"
    yield f"running: {service.is_running()}"


def _system_name() -> str:
    """Name the operating system. `platform.platform()` is avoided, because on Windows it runs a shell."""
    if sys.platform == "win32":
        name = f"Windows {'.'.join(map(str, sys.getwindowsversion()[:3]))} {sysconfig.get_platform()}"
    else:
        system = os.uname()
        name = f"{system.sysname} {system.release} {system.machine}"
    return name


def _stores(service: Service) -> list[str]:
    survey = service.survey()
    kinds = Counter(f"{store.place.kind}, index {store.gauge.state}" for store in survey.stores)
    return [
        *(f"{kind}: {count}" for kind, count in sorted(kinds.items())),
        f"stores: {len(survey.stores)}, {sum(bool(store.problem) for store in survey.stores)} with a problem",
        f"notes: {sum(len(store.notes) for store in survey.stores)}",
        f"notices: {len(survey.notices)}",
    ]


def _hosts(service: Service) -> list[str]:
    agents, lines = service.connections.agents(), []
    for host in agents.hosts:
        role = "reader" if host.reader else "writer"
        facts = [f"connected as a {role}" if host.connected else "not connected" if host.found else "not found"]
        if host.last_call:
            facts.append(f"last call {datetime.fromtimestamp(host.last_call):%Y-%m-%d %H:%M}")
        if host.todo:
            # Only the template is shown, because its values can quote the host's file.
            facts.append(host.todo.template)
        lines.append(f"{host.name}: {', '.join(facts)}")
    return [*lines, f"rules files: {len(agents.rules_files)}", f"recent denials: {len(agents.denials)}"]


def _settings(settings: Settings) -> Iterator[str]:
    """Yield a line for each setting. A text, a path or a model may be private, so it is shown only as "set"."""
    values = settings._asdict() | {f"dream_{name}": value for name, value in settings.dream._asdict().items()}
    del values["dream"]
    values["language"] = settings.language and language_of(settings.language)
    for name, value in values.items():
        if name in ("owner_hosts", "reader_hosts"):
            value = [host if host in TITLES else "other" for host in value]
        elif type(value) is tuple:
            value = f"{len(value)} listed"
        elif not (value is None or isinstance(value, int) or name in ("audience", "language", "index_name")):
            value = "set"
        yield f"{name}: {'unset' if value is None else value}"


def _tail(path: str) -> list[str]:
    """Return the last lines of the log, reaching back into the previous log file if necessary."""
    lines: list[str] = []
    for name in (f"{path}.1", path):
        with contextlib.suppress(OSError), open(name, "rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            read = file.read(_TAIL_BYTES).decode("utf-8", "replace").splitlines()
            lines += read[1:] if start else read  # Reading may have begun in the middle of a line.
    return lines[-_TAIL_LINES:]
