"""A real X server with a window manager and a tray, driven with a real pointer and keyboard."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

from tests.support import quick
from tests.support.sandbox import wait_for

TOOLS = ("Xvfb", "openbox", "trayer", "xdotool", "xprop", "import")


class Screen(contextlib.ExitStack):
    def __init__(self, env, size="1280x860", tray=True):
        super().__init__()
        quick.needs("a display")
        if missing := [tool for tool in TOOLS if not shutil.which(tool, path=env["PATH"])]:
            pytest.skip(f"a real tray needs {', '.join(missing)}")
        self.env = dict(env)
        reader, writer = os.pipe()
        options = ["-displayfd", str(writer), "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
        self._start("Xvfb", *options, pass_fds=[writer])
        os.close(writer)
        with open(reader) as numbers:
            self.env |= {"DISPLAY": f":{numbers.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        # A window that is mapped while openbox is still starting never shows.
        self._start("openbox", "--startup", "xprop -root -f STARTED 8s -set STARTED yes")
        wait_for(lambda: "yes" in self._output("xprop", "-root", "STARTED"))
        if tray:
            self.start_tray()

    def start_tray(self, *look):
        place = ["--edge", "top", "--align", "right", "--widthtype", "pixel", "--width", "120", "--height", "32"]
        self._start("trayer", *place, *look)
        wait_for(lambda: self.do("search", "--onlyvisible", "--class", "trayer"))

    def do(self, *arguments):
        return self._output("xdotool", *map(str, arguments))

    def windows(self, process):
        """The visible ones, as id → (title, width, height)."""
        found = {}
        for window in self.do("search", "--onlyvisible", "--pid", process.pid).split():
            if shape := self.geometry(window):
                found[window] = self.do("getwindowname", window), shape["WIDTH"], shape["HEIGHT"]
        return found

    def geometry(self, window):
        pairs = (line.split("=") for line in self.do("getwindowgeometry", "--shell", window).split())
        return {name: int(value) for name, value in pairs}

    def find(self, process, fits):
        return next((window for window, facts in self.windows(process).items() if fits(*facts)), None)

    def icon(self, process):
        return self.find(process, lambda title, width, height: title == "Engramory Desktop" and 8 < width < 64)

    def main_window(self, process):
        return self.find(process, lambda title, width, height: title == "Engramory Desktop" and width >= 800)

    def titled(self, process, wanted):
        return self.find(process, lambda title, width, height: title == wanted)

    def click(self, window, x=10, y=10, button=1):
        self.do("mousemove", "--window", window, x, y, "click", button)

    def press(self, window, *keys):
        self.do("windowactivate", "--sync", window)
        self.do("key", "--delay", 80, *keys)

    def open_menu(self, process):
        before = self.windows(process).keys()
        self.click(wait_for(lambda: self.icon(process)), 10, 26, button=3)
        wait_for(lambda: self.windows(process).keys() - before)
        time.sleep(0.2)  # The menu takes the keyboard a moment after it shows.

    def pixels(self, window):
        return subprocess.run(["import", "-window", window, "rgb:-"], env=self.env, capture_output=True).stdout

    def photograph(self, path, window="root", *options):
        for command in (["import", "-window", window], ["mogrify", *options, "+repage", "-strip"]):
            subprocess.run([*command, path], env=self.env, check=True)

    def _output(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=30).stdout.strip()

    def _start(self, *command, **options):
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, env=self.env, stdin=quiet, stdout=quiet, stderr=quiet, **options)
        self.callback(process.wait)
        self.callback(process.terminate if command[0] == "Xvfb" else process.kill)
