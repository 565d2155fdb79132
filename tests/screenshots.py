"""Photographs the real app, on a real X server, showing the sample stores.

python -m tests.screenshots            the pictures of the README, into docs/images
python -m tests.screenshots FOLDER     every page, in light and dark, English and Chinese
python -m tests.screenshots FOLDER dark-zh     only these looks
"""

import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from engramory_desktop.service.facade import Service
from tests.support import sample
from tests.support.sandbox import ROOT, Sandbox, lines, wait_for, write
from tests.support.screen import Screen

README = {
    "light-en-store": "window-light",
    "dark-en-preview": "window-dark",
    "light-en-tray": "tray",
    "light-zh-store": "window-zh",
}
CONVERSATIONS = {
    "5be2a7d0": {"kind": "user"},
    "c41f09e3": {"kind": "plugin:onebot"},
    "9a03d6b8": {"kind": "user", "rpcId": "1", "clientTimeZone": "UTC"},
}
SHARE = "--share-claude-memory"
MODEL = """
[providers.ollama]
baseUrl = "http://127.0.0.1:11434/v1"
[dream]
defaultModel = { provider = "ollama", model = "qwen3" }
"""
DARK_DESKTOP = "[General]\nColorScheme=BreezeDark\n" + "".join(
    f"[Colors:{part}]\nBackgroundNormal=42,46,50\nForegroundNormal=252,252,252\n"
    for part in ("Window", "Button", "View")
)


def tour(dark, language, destination):
    with tempfile.TemporaryDirectory() as root:
        sandbox = Sandbox(root)
        sandbox.configure(language=language)
        look = {"QT_QPA_PLATFORMTHEME": "kde", "KDE_SESSION_VERSION": "6"} if dark else {}
        write(sandbox.home / ".config" / "kdeglobals", DARK_DESKTOP)
        with Screen(sandbox.env) as screen, sandbox.running("engramory-desktop", env=screen.env | look) as app:
            window = wait_for(lambda: screen.main_window(app))

            def shoot(page, target=window, *options):
                time.sleep(0.7)
                if path := destination(f"{'dark' if dark else 'light'}-{language}-{page}"):
                    screen.photograph(path, target, *options)

            screen.do("mousemove", 0, 0)
            shoot("empty")
            shop = sample.build(sandbox, chinese=language == "zh")
            (sandbox.home / ".codex").mkdir()
            (sandbox.home / ".gemini").mkdir()
            sandbox.configure(language=language, companion=True)
            time.sleep(1)
            shoot("unconnected")
            screen.click(window, 920, 88)
            shoot("connect", "root")
            screen.do("key", "Escape")
            for host in (["dsh", SHARE], ["claude-code", "--reader"], ["codex", SHARE]):
                sandbox.run("engramory", "connect", *host)
            sandbox.check_write(shop / "MEMORY.md", lines(250))
            time.sleep(1)
            screen.press(window, "ctrl+1", "Home", "Down", "ctrl+2", *["Down"] * 4)
            shoot("store")
            screen.press(window, "space")
            shoot("preview")
            screen.press(window, "Escape")
            upkeep_tour(screen, window, shop, shoot)
            screen.press(window, "ctrl+comma")
            shoot("settings")
            screen.do("mousemove", "--window", window, 600, 400, "click", "--repeat", 30, "--delay", 10, 5)
            shoot("settings-end")
            for session, source in CONVERSATIONS.items():
                sandbox.call("session.message", host="dsh", cwd=str(shop.parent), sessionId=session, source=source)
            screen.press(window, "ctrl+3")
            shoot("agents")
            screen.do("mousemove", "--window", window, 600, 400, "click", "--repeat", 30, "--delay", 10, 5)
            shoot("agents-end")
            sample.add_records(Service(sandbox.env), shop.parent, chinese=language == "zh")
            screen.press(window, "ctrl+4", "ctrl+Tab", "ctrl+Tab")
            shoot("model")
            screen.press(window, "ctrl+shift+Tab")
            shoot("runs")
            write(sandbox.settings, sandbox.settings.read_text("utf-8") + MODEL)
            time.sleep(4)
            screen.press(window, "ctrl+shift+Tab", "Down", "Home")
            shoot("dream")
            screen.press(window, "Tab", "Tab", "space")
            shoot("record", "root")
            screen.do("key", "Escape")
            sample.add_companion_notes(sandbox.global_store, chinese=language == "zh")
            screen.press(window, "ctrl+1", "Home", "ctrl+2", "End")
            screen.click(window, 945, 25)
            shoot("social", "root")
            screen.do("key", "Escape")
            screen.do("mousemove", "--window", window, 600, 500, "click", "--repeat", 30, "--delay", 10, 5)
            shoot("companion")
            screen.press(window, "ctrl+w")
            screen.open_menu(app)
            screen.do("key", "Down", "Down", "Right")
            shoot("tray", "root", "-crop", "520x380+760+0", "-fill", "#5d6785", "-draw", "color 0,0 floodfill")
            screen.do("key", "Escape", "Escape")
            sample.add_characters(sandbox, chinese=language == "zh")
            sandbox.run("engramory-desktop", env=screen.env)
            character_tour(screen, wait_for(lambda: screen.main_window(app)), shoot)


def character_tour(screen, window, shoot):
    time.sleep(3)
    screen.press(window, "ctrl+1")
    screen.click(window, 100, 205)
    shoot("character", window)
    screen.press(window, "ctrl+2", "End")
    shoot("timeline", window)
    screen.press(window, "ctrl+1", "Menu")
    time.sleep(0.5)
    screen.do("key", "Up", "Up", "Return")
    time.sleep(1)
    shoot("character-edit", "root")
    screen.do("key", "Escape")


def upkeep_tour(screen, window, shop, shoot):
    index = (shop / "MEMORY.md").read_text("utf-8")
    write(shop / "MEMORY.md", "- [Old host](old-host.md)\n" + index.split("\n", 2)[2])
    time.sleep(11)
    screen.do("windowsize", window, 800, 540)
    shoot("small")
    screen.do("windowsize", window, 1000, 680)
    screen.press(window, "ctrl+Tab")
    shoot("health")
    screen.press(window, "ctrl+Tab", "Down", "Home")
    shoot("history")
    screen.press(window, "ctrl+2", "ctrl+k")
    shoot("compact", "root")
    screen.do("key", "Escape")
    screen.press(window, "ctrl+f", *"symbol", "Down", "Down", "space")
    shoot("search")
    screen.press(window, "Escape", "Escape")


def main(folder=None, *looks):
    images = Path(folder or ROOT / "docs" / "images")
    images.mkdir(parents=True, exist_ok=True)

    def destination(name):
        return images / f"{name}.png" if folder else name in README and images / f"{README[name]}.png"

    for dark, language in product((False, True), ("en", "zh")):
        if not looks or f"{'dark' if dark else 'light'}-{language}" in looks:
            tour(dark, language, destination)


if __name__ == "__main__":
    main(*sys.argv[1:])
