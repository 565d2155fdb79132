"""The app's log: what failed and where, never what a note says."""

import contextlib
import logging
import os
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler

from engramory_desktop.files.reading import MIB
from engramory_desktop.files.writing import make_private_folder

_log = logging.getLogger("engramory_desktop")


@contextlib.contextmanager
def logging_to(folder: str) -> Iterator[None]:
    handler: logging.Handler
    try:
        make_private_folder(folder)
        path = os.path.join(folder, "engramory.log")
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        handler = RotatingFileHandler(path, maxBytes=MIB, backupCount=2, encoding="utf-8", errors="replace")
    except OSError:
        handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    _log.addHandler(handler)
    try:
        yield
    finally:
        _log.removeHandler(handler)
        handler.close()


def log_call_failure() -> None:
    _log.exception("Failed on an agent's call")
