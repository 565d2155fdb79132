import logging
import stat
import threading

import pytest

from engramory_desktop.service import log
from engramory_desktop.service.diagnostics import diagnostics
from engramory_desktop.service.facade import Service
from tests.support.sandbox import make_store, note, write

PRIVATE = "hunter2"
logger = logging.getLogger("engramory_desktop.test")


def fail():
    try:
        raise ExceptionGroup(PRIVATE, [FileNotFoundError(2, PRIVATE, PRIVATE)])
    except ExceptionGroup as error:
        failure = KeyError("hunter2")
        failure.add_note(PRIVATE)
        raise failure from error


def test_the_log_has_types_and_places_and_no_words_from_outside(sandbox):
    with log.logging_to(str(sandbox.app)):
        try:
            fail()
        except KeyError as error:
            log.log_call_failure()
            logger.warning("Saw %s and %r in %s, %d times", PRIVATE, error, [PRIVATE], 3)
            logger.error(error)
    text = (sandbox.app / log.FILE).read_text()
    assert PRIVATE not in text
    for kept in ("Saw … and 'KeyError' in …, 3 times", "from FileNotFoundError (ENOENT)", f"{__name__}:", " in fail\n"):
        assert kept in text


def test_what_nobody_caught_is_logged_and_still_passed_on(sandbox, monkeypatch):
    passed_on = []
    monkeypatch.setattr(threading, "excepthook", passed_on.append)
    with pytest.raises(KeyError), log.logging_to(str(sandbox.app)), log.logging_uncaught():
        (thread := threading.Thread(target=fail)).start()
        thread.join()
        fail()
    text = (sandbox.app / log.FILE).read_text()
    assert (text.count("\n  KeyError\n"), len(passed_on), PRIVATE in text) == (2, 1, False)


def test_the_log_rotates_and_stays_private(sandbox, monkeypatch):
    monkeypatch.setattr(log, "MIB", 1000)
    with log.logging_to(str(sandbox.app)):
        for number in range(200):
            logger.warning("Number %d", number)
    files = [file.stat() for file in sandbox.app.iterdir()]
    assert [(stat.S_IMODE(info.st_mode), info.st_size <= 1000) for info in files] == [(0o600, True)] * 3
    assert (sandbox.app / log.FILE).read_text().endswith("Number 199\n")


def test_the_diagnostics_hold_nothing_private(sandbox):
    del sandbox.env["ENGRAMORY_HOME"]
    service, store = Service(sandbox.env), make_store(sandbox.home / PRIVATE, [PRIVATE])
    write(store / "other.md", note("other", body=PRIVATE))
    settings = {"skill": PRIVATE, "stores": [str(store)], "ownerHosts": ["dsh", PRIVATE], "maxLines": 77}
    service.settings_file.update(settings)
    file = sandbox.home / service.settings_file.path
    model = f'[dream]\ndefaultModel = {{provider = "{PRIVATE}", model = "{PRIVATE}"}}\n'
    provider = f'[providers.{PRIVATE}]\nbaseUrl = "http://127.0.0.1:9/{PRIVATE}"\napiKey = "{PRIVATE}"\n'
    write(file, f'{file.read_text()}maxBytes = "{PRIVATE}"\n{model}{provider}')
    service.connections.carry_out(service.connections.plan("dsh", connects=True))
    write(sandbox.home / ".gemini/settings.json", f'{{"{PRIVATE}": ')
    with log.logging_to(service.folders.logs):
        for number in range(1000):
            logger.warning("Number %d of %s", number, PRIVATE)
    report = diagnostics(service, {"tray": True})
    assert PRIVATE not in report
    assert str(sandbox.home) not in report
    expected = ["config: ~/", "tray: True", "notes: 2", "dsh: connected as a writer", "cannot be read", "max_lines: 77"]
    for part in (*expected, "skill: set", "dream_providers: 1 listed", "dream_default_model: set", "Number 999 of"):
        assert part in report
    assert "Number 900 of" not in report
