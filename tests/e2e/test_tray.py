"""The real process, in a real tray."""

import signal
import sys

import pytest

from engramory_desktop.desktop.qt_libraries import missing_libraries
from tests.support import quick
from tests.support.sandbox import lines, make_store, note, wait_for, write
from tests.support.screen import Screen
from tests.support.session_bus import session_bus


@pytest.fixture(autouse=True)
def _needs_x11():
    quick.needs("a display")
    if sys.platform != "linux" or missing_libraries("xcb"):
        pytest.skip("needs Qt on X11")


@pytest.fixture
def screen(sandbox):
    with Screen(sandbox.env) as screen:
        yield screen


def test_a_day_with_the_app(sandbox, screen):
    store, opened = make_store(sandbox.global_store, ["b"]), sandbox.fake_launcher()
    with sandbox.running("engramory-desktop", "--hidden", env=screen.env) as app:
        icon = wait_for(lambda: screen.icon(app))
        assert not screen.main_window(app)
        screen.click(icon)
        window = wait_for(lambda: screen.main_window(app))

        # A note that is saved on disk shows by itself, and opens.
        screen.press(window, "ctrl+2", "End", "Return")
        wait_for(lambda: opened() == [(store / "b.md").as_uri()])
        before = screen.pixels(window)
        write(store / "c d.md", note("c"))
        wait_for(lambda: screen.pixels(window) != before)
        screen.press(window, "End", "Return")
        wait_for(lambda: opened()[1:] == [(store / "c d.md").as_uri()])

        # The switch in the tray's menu holds for the next request.
        assert not sandbox.call("context.get", host="dsh")["required"]
        screen.open_menu(app)
        screen.do("key", "Down", "Down", "Down", "Return")
        wait_for(lambda: sandbox.settings.exists() and sandbox.settings.read_text() == "companion = true\n")
        assert sandbox.call("context.get", host="dsh")["required"]

        assert "250 lines > 200" in sandbox.check_write(store / "MEMORY.md", lines(250))["reason"]

        # The open menu still lists the note that is swapped for a link.
        screen.open_menu(app)
        (store / "c d.md").unlink()
        (store / "c d.md").symlink_to(write(sandbox.home / "secret.md", ""))
        screen.do("key", "--delay", 100, "Down", "Down", "Right", "Down", "Down", "Return")
        screen.press(wait_for(lambda: screen.titled(app, "Not opened")), "Escape")
        assert len(opened()) == 2

        # Closing the window leaves the app running, and the icon shows an index that went over its cap.
        screen.press(window, "ctrl+w")
        wait_for(lambda: not screen.main_window(app))
        before, windows = screen.pixels(icon), screen.windows(app).keys()
        write(store / "MEMORY.md", lines(201))
        wait_for(lambda: screen.pixels(icon) != before)
        (notification,) = wait_for(lambda: screen.windows(app).keys() - windows)
        screen.click(notification, 60, 50)
        wait_for(lambda: screen.main_window(app))
        screen.open_menu(app)
        screen.do("key", "Up", "Return")
        assert app.wait(15) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_second_launch_raises_the_first_and_a_signal_ends_it(sandbox, screen, number):
    with sandbox.running("engramory-desktop", "--hidden", env=screen.env) as app:
        second = sandbox.run("engramory-desktop", env=screen.env)
        assert (second.returncode, second.stdout) == (0, "Engramory Desktop is already running.\n")
        wait_for(lambda: screen.main_window(app))
        app.send_signal(number)
        assert (app.wait(15), app.output()) == (0, "")
    assert not sandbox.is_running()


@pytest.mark.parametrize("env", [{}, {"DISPLAY": ":gone"}])
def test_with_no_display_it_serves_until_a_launch_with_one_takes_over(sandbox, screen, env):
    store = make_store(sandbox.global_store)
    with sandbox.running("engramory-desktop", env=env, ready=str(store)) as headless:
        assert "no display" in headless.output()
        assert sandbox.is_running()
        with sandbox.running("engramory-desktop", env=screen.env) as app:
            assert headless.wait(15) == 0
            wait_for(lambda: screen.icon(app))
            wait_for(sandbox.is_running)  # The icon comes a moment before the socket.


@pytest.fixture
def notifications(sandbox):
    """A session bus of our own, on which the test is the notification service. Yields what waits for one."""
    from jeepney import HeaderFields, new_method_return

    def next_one():
        while (message := bus.receive(timeout=15)).header.fields.get(HeaderFields.member) != "Notify":
            pass
        bus.send(new_method_return(message, "u", (1,)))
        return message.body[3:5]

    with session_bus(sandbox, "org.freedesktop.Notifications") as bus:
        yield next_one


def test_with_no_tray_the_window_opens_and_the_desktop_notifies(sandbox, notifications):
    store = make_store(sandbox.global_store)
    with Screen(sandbox.env, tray=False) as screen, sandbox.running("engramory-desktop", env=screen.env) as app:
        window = wait_for(lambda: screen.main_window(app))
        write(store / "MEMORY.md", lines(201))
        assert notifications() == (
            "Global is over its cap",
            "Agents do not load its index from line 201 on. Connected ones can still recall its notes.",
        )
        screen.press(window, "ctrl+q")
        assert app.wait(15) == 0
