"""Offers a restart in place of the window, which an app cannot build once its files were replaced.

A tray app of version 0.1.0 gets here too, when it imports `window` after an upgrade. It holds its own copies of the
app's other modules, so this module may import only what that version has too.
"""

import sys
from typing import NoReturn

from PySide6.QtCore import QCoreApplication, QLocale, QProcess
from PySide6.QtWidgets import QMessageBox

import engramory_desktop
from engramory_desktop.desktop.entries import app_command

# The translations that an outdated app has loaded may lack these texts.
_ENGLISH = ("Engramory Desktop was upgraded. Restart it to open the window.", "Restart now", "Later")
_CHINESE = ("Engramory Desktop 已升级。重启后才能打开窗口。", "立即重启", "稍后")


def refuse_window() -> NoReturn:
    """Offer to start the installed version and quit this one. Then raise ImportError, to end the caller's action."""
    text, yes, no = _CHINESE if QLocale().language() == QLocale.Language.Chinese else _ENGLISH
    box = QMessageBox(QMessageBox.Icon.Information, "Engramory Desktop", text)
    restart = box.addButton(yes, QMessageBox.ButtonRole.AcceptRole)
    box.addButton(no, QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(restart)
    box.exec()
    if box.clickedButton() is restart:
        process, (program, *arguments) = QProcess(), app_command({})
        process.setProgram(program)
        process.setArguments(arguments)
        if process.startDetached():
            QCoreApplication.exit()
    # Qt passes the error to `sys.excepthook`. The user has been told, so this one error is not reported.
    report = sys.excepthook
    sys.excepthook = lambda *_: setattr(sys, "excepthook", report)
    raise ImportError("The app was upgraded while it was running.")


if engramory_desktop.__version__ == "0.1.0":
    refuse_window()  # A module that raises is not kept, so the next click asks again.
