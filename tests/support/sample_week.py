"""Builds the sample's stores, and plays a week of three agents' writes into their history."""

import json
import os
import time
from datetime import date, timedelta
from itertools import cycle
from unittest import mock

from engramory_desktop.service.facade import Service
from engramory_desktop.service.history.authors import announce
from tests.support.sample_notes import GLOBAL, HOW_TO_APPLY, LOG_DEEDS, LOG_PARTS, NOTES, REMOVED, WEEK
from tests.support.sandbox import write

HOUR, DAY = 3_600, 86_400
_IN_REPOSITORY = ("shop-api", "infra", "search-indexer", "mobile-app", "shop-web")  # The others are Claude Code's own.


def build(sandbox, chinese=False):
    """Return the folder of shop-api's store, which is over its cap. The app must not be running yet."""
    now, source = time.time(), sandbox.home / "src"
    projects = [source / name for name in NOTES if name != GLOBAL]
    stores = {GLOBAL: sandbox.global_store}
    for project in projects:
        project.mkdir(parents=True, exist_ok=True)
        is_own = project.name in _IN_REPOSITORY
        stores[project.name] = project / ".engramory-memory" if is_own else sandbox.claude_memory(project)
    write(sandbox.home / ".claude.json", json.dumps({"projects": {str(project): {} for project in projects}}))
    for name, notes in NOTES.items():
        for number, text in enumerate(notes.split("\n\n")):
            _save(stores[name], text, chinese, now - DAY * (9 + (number * 7 + len(name)) % 19))
    _add_log(stores["shop-api"], chinese)
    with mock.patch.dict(os.environ, sandbox.env, clear=True):
        _play_week(Service(sandbox.env), stores, chinese, now)
    return stores["shop-api"]


def _play_week(service, stores, chinese, now):
    places = {store.place.real: store.place for store in service.survey().stores}
    with mock.patch("time.time", return_value=now - 8 * DAY):
        for place in places.values():
            service.history.record(place)
    for hours, host, name, what in sorted([*WEEK, REMOVED], reverse=True):
        store, moment = stores[name], now - hours * HOUR - hours * 433 % 1_800
        with mock.patch("time.time", return_value=moment):
            is_save = isinstance(what, str)
            files = _save(store, what, chinese, moment) if is_save else _remove(store, what[chinese], moment)
            announce(service.folders.data, host, map(str, files))
            service.history.record(places[str(store)])


def _file_of(name):
    return name.lower().replace(" ", "-") + ".md"


def _save(store, text, chinese, moment):
    kind, *languages = text.split("\n")
    name, description, reason = languages[chinese].split(" | ")
    file, day = store / _file_of(name), date.fromtimestamp(moment)
    created = file.read_text("utf-8").split("created: ")[1][:10] if file.exists() else day
    fields = f"name: {name}\ndescription: {description}\ntype: {kind}\ncreated: {created}\nupdated: {day}"
    body = reason
    if how := HOW_TO_APPLY.get(languages[0].split(" | ")[0]):
        why, apply = ("原因：", "如何应用：") if chinese else ("Why:", "How to apply:")
        body = f"**{why}** {reason}\n\n**{apply}** {how[chinese]}"
    _write_at(file, f"---\n{fields}\n---\n{body}\n", moment)
    return file, _set_line(store, file.name, f"- [{name}]({file.name}) — {description}", moment)


def _remove(store, name, moment):
    (file := store / _file_of(name)).unlink()
    return [_set_line(store, file.name, None, moment), file]


def _set_line(store, file, line, moment):
    index = store / "MEMORY.md"
    lines = index.read_text("utf-8").splitlines() if index.exists() else []
    at = next((at for at, old in enumerate(lines) if f"]({file})" in old), len(lines))
    lines[at : at + 1] = [line] if line else []
    return _write_at(index, "".join(f"{line}\n" for line in lines), moment)


def _add_log(store, chinese):
    """Put the log above the index's last two lines, so that those lie past the cap."""
    index = store / "MEMORY.md"
    *early, second_last, last = index.read_text("utf-8").splitlines()
    entries = zip(range(187, 0, -1), cycle(LOG_DEEDS[chinese]), cycle(LOG_PARTS[chinese]))
    log = [f"- {date.today() - timedelta(9 + days)}: {deed.format(part)}" for days, deed, part in entries]
    headings = ("## 工作日志", "## 参考") if chinese else ("## Work log", "## Reference")
    lines = [*early, "", headings[0], *log, "", headings[1], second_last, last]
    _write_at(index, "".join(f"{line}\n" for line in lines), index.stat().st_mtime)


def _write_at(file, text, moment):
    os.utime(write(file, text), (moment, moment))
    return file
