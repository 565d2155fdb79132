"""Photographs the real app, on a real X server, showing the sample stores.

python -m tests.screenshots            the pictures of the README, into docs/images
python -m tests.screenshots FOLDER     every page, in light and dark, English and Chinese
python -m tests.screenshots FOLDER dark-zh     only these looks
"""

import contextlib
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from engramory_desktop.service.facade import Service
from tests.support import sample, sample_week
from tests.support.hosts import approve_codex_hooks
from tests.support.machines import World
from tests.support.sandbox import ROOT, Sandbox, lines, note, wait_for, write
from tests.support.screen import Screen

README = {
    "light-en-review": "window-light",
    "dark-en-preview": "window-dark",
    "light-en-tray": "tray",
    "light-zh-review": "window-zh",
}
CONVERSATIONS = {
    "5be2a7d0": {"kind": "user"},
    "c41f09e3": {"kind": "plugin:onebot"},
    "9a03d6b8": {"kind": "user", "rpcId": "1", "clientTimeZone": "UTC"},
}
SECOND_CONNECT_BUTTON, AGENTS_VIEW_BUTTON, EDIT_BUTTON = (904, 282), (900, 76), (940, 140)
SET_UP_BUTTON = {False: (915, 480), True: (915, 455)}  # By whether the language is Chinese.
SOCIAL_BUTTON = {False: (765, 22), True: (810, 22)}
SHARE = "--share-claude-memory"
# With a provider in the settings, the model form looks for no server on this machine. Nothing can listen on port 0.
PROVIDER = '\n[providers.ollama]\nbaseUrl = "http://127.0.0.1:0/v1"\n'
MODEL = '\n[dream]\ndefaultModel = { provider = "ollama", model = "qwen3" }\n'
DARK_DESKTOP = "[General]\nColorScheme=BreezeDark\n" + "".join(
    f"[Colors:{part}]\nBackgroundNormal=42,46,50\nForegroundNormal=252,252,252\n"
    for part in ("Window", "Button", "View")
)


class Tour:
    """One walk through the app, in one theme and language."""

    def __init__(self, sandbox, screen, dark, language, destination):
        self.sandbox, self.screen, self.destination = sandbox, screen, destination
        self.name, self.chinese = f"{'dark' if dark else 'light'}-{language}", language == "zh"
        self.env = screen.env | ({"QT_QPA_PLATFORMTHEME": "kde", "KDE_SESSION_VERSION": "6"} if dark else {})
        self.env["TZ"] = f"UTC{(time.gmtime().tm_hour - 17 + 12) % 24 - 12:+}"  # The pictures are taken after 17:00.
        sandbox.configure(language=language)
        self.add_settings(below=PROVIDER)
        write(sandbox.home / ".config" / "kdeglobals", DARK_DESKTOP)

    def walk(self, is_whole):
        with self.app():
            self.shoot("empty")
        self.shop = sample_week.build(self.sandbox, self.chinese)
        for home in (".codex", ".gemini"):
            (self.sandbox.home / home).mkdir()
        with self.app():
            self.first_launch()
            self.reading()
            parts = self.upkeep, self.instructions, self.agents, self.dream, self.sync, self.companion
            for part in parts if is_whole else ():
                part()

    @contextlib.contextmanager
    def app(self):
        with self.sandbox.running("engramory-desktop", env=self.env) as self.process:
            self.window = wait_for(lambda: self.screen.main_window(self.process), 60)
            self.screen.do("mousemove", 0, 0)
            time.sleep(3)
            yield

    def shoot(self, page, target=None, *options):
        time.sleep(1.2)
        if path := self.destination(f"{self.name}-{page}"):
            self.screen.photograph(path, target or self.window, *options)

    def shoot_small(self, page):
        self.screen.do("windowsize", self.window, 800, 540)
        self.shoot(f"{page}-small")
        self.screen.do("windowsize", self.window, 1000, 680)

    def shoot_dialog(self, page):
        time.sleep(1.5)
        self.shoot(page, "root")
        self.screen.do("key", "Escape")

    def press(self, *keys):
        self.screen.press(self.window, *keys)

    def scroll_down(self):
        self.screen.do("mousemove", "--window", self.window, 980, 400, "click", "--repeat", 30, "--delay", 10, 5)
        self.screen.do("mousemove", 0, 0)

    def add_settings(self, above="", below=""):
        write(self.sandbox.settings, above + self.sandbox.settings.read_text("utf-8") + below)

    def first_launch(self):
        self.shoot("first-launch")
        self.shoot_small("first-launch")
        self.press("ctrl+3")
        self.screen.click(self.window, *SECOND_CONNECT_BUTTON)
        self.screen.do("mousemove", 0, 0)
        self.shoot_dialog("connect")
        for host in ("claude-code", "codex", "gemini-cli"):
            self.sandbox.run("engramory", "connect", host, *[SHARE] * (host != "claude-code"))
        approve_codex_hooks(self.sandbox)
        self.press("ctrl+r")
        time.sleep(9)
        self.shoot("review")
        self.shoot_small("review")
        self.scroll_down()
        self.shoot("review-end")

    def reading(self):
        self.press("ctrl+1", "Down", "Home", "ctrl+2", *["Down"] * 5)
        self.shoot("store")
        self.press("space")
        self.shoot("preview")
        self.press("Escape", "ctrl+f")
        self.screen.do("type", "test" if not self.chinese else "Postgres")
        self.shoot("search")
        self.press("Escape", "ctrl+w")
        self.screen.open_menu(self.process)
        self.screen.do("key", "Down", "Down", "Down", "Right")
        self.shoot("tray", "root", "-crop", "520x360+760+0", "-fill", "#5d6785", "-draw", "color 0,0 floodfill")
        self.screen.do("key", "Escape", "Escape")
        self.sandbox.run("engramory-desktop", env=self.screen.env)
        self.window = wait_for(lambda: self.screen.main_window(self.process))

    def upkeep(self):
        self.press("ctrl+2", "ctrl+k")
        self.shoot_dialog("compact")
        self.press("ctrl+Tab", "ctrl+Tab", "Down", "Home")
        self.shoot("history")
        index = (self.shop / "MEMORY.md").read_text("utf-8")
        write(self.shop / "MEMORY.md", "- [Old host](old-host.md)\n" + index.split("\n", 2)[2])
        self.press("ctrl+shift+Tab")
        time.sleep(11)
        self.shoot("health")
        self.press("ctrl+2")
        self.shoot_small("store")
        self.press("F2")
        self.shoot_dialog("editor")

    def instructions(self):
        for name in ("CLAUDE.md", "AGENTS.md"):
            write(self.shop.parent / name, "# Rules\n\n- Run `make check` before each commit.\n")
        time.sleep(9)
        self.press("ctrl+5")
        self.shoot("instructions")
        self.screen.click(self.window, *AGENTS_VIEW_BUTTON)
        self.shoot_dialog("loaded")

    def agents(self):
        self.press("ctrl+comma")
        self.shoot("settings")
        self.scroll_down()
        self.shoot("settings-end")
        self.sandbox.run("engramory", "connect", "dsh", SHARE)
        self.sandbox.check_write(self.shop / "MEMORY.md", lines(250))
        for session, source in CONVERSATIONS.items():
            self.sandbox.call(
                "session.message", host="dsh", cwd=str(self.shop.parent), sessionId=session, source=source
            )
        self.press("ctrl+3")
        self.shoot("agents")
        self.scroll_down()
        self.shoot("agents-end")

    def dream(self):
        sample.add_records(Service(self.sandbox.env), self.shop.parent, self.chinese)
        self.press("ctrl+4", "ctrl+Tab", "ctrl+Tab")
        self.shoot("model")
        self.press("ctrl+shift+Tab")
        self.shoot("runs")
        self.add_settings(below=MODEL)
        time.sleep(4)
        self.press("ctrl+shift+Tab", "Down", "Home")
        self.shoot("dream")
        self.press("Tab", "Tab", "space")
        self.shoot_dialog("record")

    def sync(self):
        world, store = World(self.sandbox.root), self.sandbox.global_store
        for name in ("editor", "old-address"):
            write(store / f"{name}.md", note(name, body="Uses Vim."))
        self.press("ctrl+comma")
        self.screen.do("mousemove", "--window", self.window, 980, 400, "click", "--repeat", 40, "--delay", 10, 4)
        self.shoot("sync-off")
        self.screen.click(self.window, *SET_UP_BUTTON[self.chinese])
        self.shoot_dialog("sync-setup")
        self.sandbox.run("engramory", "sync", "setup", world.repository, "--yes", "--machine", "laptop")
        (desk := world.machine("desk")).command("sync", "setup", world.repository, "--yes", "--machine", "desk")
        write(desk.global_store / "editor.md", note("editor", body="Uses Helix."))
        desk.command("forget", desk.global_store, "old-address.md", "--yes")
        write(store / "editor.md", note("editor", body="Uses Zed."))
        write(store / "deploy.md", note("deploy", body="ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"))
        desk.command("sync")
        self.sandbox.run("engramory", "sync")
        time.sleep(10)
        self.screen.do("mousemove", "--window", self.window, 980, 400, "click", "--repeat", 4, "--delay", 10, 5)
        self.shoot("sync-on")
        self.press("ctrl+r")
        self.screen.do("mousemove", "--window", self.window, 980, 400, "click", "--repeat", 40, "--delay", 10, 4)
        self.shoot("sync-review")
        self.shoot_small("sync-review")

    def companion(self):
        self.add_settings(above="companion = true\n")
        sample.add_characters(self.sandbox, self.chinese)
        time.sleep(9)
        self.press("ctrl+1", *["Up"] * 12, "Down")
        self.shoot("character")
        self.press("ctrl+2", "End")
        self.shoot("timeline")
        self.screen.click(self.window, *EDIT_BUTTON)
        self.shoot_dialog("character-edit")
        self.screen.click(self.window, *SOCIAL_BUTTON[self.chinese])
        self.shoot_dialog("social")


def main(folder=None, *looks):
    images = Path(folder or ROOT / "docs" / "images")
    images.mkdir(parents=True, exist_ok=True)

    def destination(name):
        return images / f"{name}.png" if folder else name in README and images / f"{README[name]}.png"

    for dark, language in product((False, True), ("en", "zh")):
        look = f"{'dark' if dark else 'light'}-{language}"
        if (not looks or look in looks) and (folder or any(name.startswith(look) for name in README)):
            with tempfile.TemporaryDirectory() as root, Screen((sandbox := Sandbox(root)).env) as screen:
                Tour(sandbox, screen, dark, language, destination).walk(is_whole=bool(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
