"""Writes the app's log, which says what failed and where, and never what a note says.

An exception's message or a logged value can quote a note or a key, so neither is written. The log holds only the
literal template of each message, numbers, the types of exceptions and the places in the code.
"""

import contextlib
import errno
import io
import logging
import os
import sys
import threading
import traceback
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler
from types import TracebackType

from engramory_desktop.files.reading import MIB
from engramory_desktop.files.writing import make_private_folder

FILE = "engramory.log"
_MOST_FRAMES = 40
_MOST_EXCEPTIONS = 10
_log = logging.getLogger("engramory_desktop")


class _RedactingFormatter(logging.Formatter):
    """Formats a log record without any text that was passed as a value or carried by an exception."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.msg if isinstance(record.msg, str) else str(_redacted(record.msg))
        if record.args and isinstance(record.args, tuple):
            with contextlib.suppress(TypeError, ValueError):
                message %= tuple(map(_redacted, record.args))
        head = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        return "\n".join([head, *_trace_lines(record.exc_info[1] if record.exc_info else None)])


class _SharedFile(RotatingFileHandler):
    """A log file that is open only during a write.

    The app, the hooks and the MCP servers share the file, and Windows cannot rotate a file that is open.
    """

    def _open(self) -> io.TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", errors="replace", opener=_open_private)

    def emit(self, record: logging.LogRecord) -> None:
        super().emit(record)
        stream, self.stream = self.stream, None
        with contextlib.suppress(OSError):  # Closing fails on a full disk.
            if stream:
                stream.close()

    def handleError(self, record: logging.LogRecord) -> None:
        # The usual report would print the values and the exception's message.
        with contextlib.suppress(OSError):
            print(self.format(record), file=sys.stderr)


@contextlib.contextmanager
def logging_to(folder: str) -> Iterator[None]:
    """Write the app's log into this folder, or to standard error if the folder cannot be written."""
    handler: logging.Handler
    try:
        make_private_folder(folder)
        path = os.path.join(folder, FILE)
        os.close(_open_private(path, os.O_CREAT | os.O_WRONLY))
        handler = _SharedFile(path, maxBytes=MIB, backupCount=2, delay=True)
    except OSError:
        handler = logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter())
    _log.addHandler(handler)
    try:
        yield
    finally:
        _log.removeHandler(handler)
        handler.close()


@contextlib.contextmanager
def logging_uncaught() -> Iterator[None]:
    """Log uncaught exceptions too, since an app that is started from a menu has no terminal to show them."""
    on_main, on_thread = sys.excepthook, threading.excepthook

    def in_main(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        _log.error("Uncaught", exc_info=error)
        on_main(kind, error, trace)

    def in_thread(failure: threading.ExceptHookArgs) -> None:
        _log.error("Uncaught in a thread", exc_info=failure.exc_value)
        on_thread(failure)

    sys.excepthook, threading.excepthook = in_main, in_thread
    try:
        yield
    except Exception:
        _log.exception("The app ended")
        raise
    finally:
        sys.excepthook, threading.excepthook = on_main, on_thread


def log_call_failure() -> None:
    """Log the exception that is being handled as the failure of an agent's call."""
    _log.exception("Failed on an agent's call")


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _redacted(value: object) -> object:
    """Return what may be logged of a value: a number as it is, an exception's type and code, and nothing of a text."""
    if isinstance(value, BaseException):
        number = value.errno if isinstance(value, OSError) else None
        code = errno.errorcode.get(number) if isinstance(number, int) else getattr(value, "sqlite_errorname", None)
        return type(value).__name__ + (f" ({code})" if code else "")
    return value if value is None or isinstance(value, int | float) else "…"


def _trace_lines(error: BaseException | None) -> Iterator[str]:
    """Yield the type and the stack of an exception, and of those that caused it, without their messages."""
    errors = [] if error is None else [error]
    for one in errors:
        yield f"  {'' if one is error else 'from '}{_redacted(one)}"
        for frame, line in list(traceback.walk_tb(one.__traceback__))[-_MOST_FRAMES:]:
            yield f"    {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
        inner = [one.__cause__ or one.__context__, *(one.exceptions if isinstance(one, BaseExceptionGroup) else ())]
        errors += [other for other in inner if other and other not in errors][: _MOST_EXCEPTIONS - len(errors)]
