"""Set up Engramory Desktop in .venv, where that is still needed, and run, test or bundle it.

usage: python3 packaging/bootstrap.py run [--hidden]
       python3 packaging/bootstrap.py test [--quick] [pytest's arguments]
       python3 packaging/bootstrap.py bundle
"""

# This file must start on Python 3.6, so that it can say that a newer one is needed. That is why annotations are quoted.
import glob
import hashlib
import os
import platform
import shutil
import subprocess
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
VENV = os.path.join(ROOT, ".venv")
SCRIPTS = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin")
PYTHON = os.path.join(SCRIPTS, "python.exe" if os.name == "nt" else "python")
OLDEST = (3, 11)

# Each program that the tests run, with its Debian package.
TEST_PROGRAMS = {
    "Xvfb": "xvfb",
    "xdotool": "xdotool",
    "trayer": "trayer",
    "openbox": "openbox",
    "import": "imagemagick",
    "xprop": "x11-utils",
    "dbus-daemon": "dbus",
    "weston": "weston",
    "git": "git",
}
NODE_HOSTS = ["@openai/codex@0.177.3", "@google/gemini-cli@0.72.0"]
# OpenCode's versions 1 and 2, as the packages that hold the program for one system. Its main packages would fetch up to
# four builds each, and both want the command `opencode`.
OPENCODE_BUILDS = ["opencode-{}@1.19.5", "@opencode/cli-{}@2.2.5"]
TEST_FONTS = ["fonts-dejavu-core", "fonts-noto-cjk"]


class Failure(Exception):
    pass


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def succeeds(command: "list[str]") -> bool:
    try:
        return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def is_new_enough(python: "list[str]") -> bool:
    return succeeds([*python, "-c", f"import sys; sys.exit(sys.version_info < {OLDEST})"])


def find_python() -> "list[str]":
    if sys.version_info >= OLDEST:
        return [sys.executable]
    home = os.path.expanduser("~")
    managed = (
        os.path.join(os.environ.get("PYENV_ROOT") or os.path.join(home, ".pyenv"), "versions", "3.*", "bin", "python3"),
        os.path.join(home, ".local", "share", "uv", "python", "cpython-3.*", "bin", "python3"),
        "/opt/homebrew/bin/python3",
    )
    candidates = [[f"python3.{minor}"] for minor in range(15, OLDEST[1] - 1, -1)]
    candidates += [["python3"], ["python"], ["py", "-3"]]
    candidates += [[path] for pattern in managed for path in sorted(glob.glob(pattern), reverse=True)]
    for python in candidates:
        if is_new_enough(python):
            say(f"This Python is too old, so {' '.join(python)} is used.")
            return python
    raise Failure(
        f"Engramory Desktop needs Python 3.11 or newer, and this is {sys.version.split()[0]}.\n"
        "Get it from https://www.python.org/downloads/, from your package manager, or with `uv python install`. "
        "Then run this command again."
    )


def make_environment() -> None:
    if is_new_enough([PYTHON]) and os.path.exists(os.path.join(SCRIPTS, "pip.exe" if os.name == "nt" else "pip")):
        return
    python = find_python()
    if not succeeds([*python, "-c", "import ensurepip, venv"]):
        raise Failure("This Python cannot make environments. On Debian and Ubuntu: sudo apt-get install python3-venv")
    say(f"Making an environment in {VENV}")
    if subprocess.call([*python, "-m", "venv", "--clear", VENV]):
        raise Failure(f"Could not make an environment in {VENV}.")


def install(*extras: str) -> bool:
    """Install the app and these extras, and say whether that worked.

    A marker file records each part, so pip runs again only after pyproject.toml changes or the checkout moves.
    """
    with open(os.path.join(ROOT, "pyproject.toml"), "rb") as file:
        digest = hashlib.sha256(file.read() + os.fsencode(ROOT)).hexdigest()[:16]
    markers = [os.path.join(VENV, f"installed-{part}-{digest}") for part in ("app", *extras)]
    if all(map(os.path.exists, markers)):
        return True
    say(f"Installing {' and '.join(('the app', *extras))}. The first time takes a minute or two.")
    target = f".[{','.join(extras)}]" if extras else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "-q", "--disable-pip-version-check", "-e", target], cwd=ROOT):
        return False
    for marker in markers:
        open(marker, "w").close()
    return True


def install_node_hosts() -> bool:
    folder = os.path.join(VENV, "hosts")
    processor = "arm64" if platform.machine().lower() in ("arm64", "aarch64") else "x64"
    packages = NODE_HOSTS + [build.format(f"{platform.system().lower()}-{processor}") for build in OPENCODE_BUILDS]
    marker = os.path.join(folder, "installed-" + hashlib.sha256(" ".join(packages).encode()).hexdigest()[:16])
    if not os.path.exists(marker):
        npm = shutil.which("npm")
        say("Installing Codex, Gemini CLI and OpenCode, for the tests alone.")
        if not npm or subprocess.call([npm, "install", "--silent", "--no-audit", "--prefix", folder, *packages]):
            return False
        open(marker, "w").close()
    return True


def prepare(*extras: str) -> None:
    make_environment()
    if not install(*extras):
        raise Failure("The installation failed; pip says why above. Run this command again once that is fixed.")


def ask_about_qt(expression: str) -> str:
    """Run a line of code in .venv, with `missing` set to the libraries that Qt lacks, and return what it prints."""
    code = f"from engramory_desktop.desktop.qt_libraries import *; missing = missing_libraries('xcb'); {expression}"
    return subprocess.check_output([PYTHON, "-c", code], cwd=ROOT).decode().strip()


def missing_packages() -> "list[str]":
    programs = [package for program, package in TEST_PROGRAMS.items() if not shutil.which(program)]
    return ask_about_qt("print(*map(debian_package, missing))").split() + programs


def install_system_packages() -> None:
    """Install the missing system packages with apt, if this runs as root or sudo asks for no password."""
    packages = missing_packages()
    if not packages:
        return
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    if shutil.which("apt-get") and (is_root or succeeds(["sudo", "-n", "true"])):
        apt = apt if is_root else ["sudo", "-n", *apt]
        say(f"Installing what the tests need: {' '.join(packages + TEST_FONTS)}")
        subprocess.call([*apt, "update"])
        subprocess.call(
            [*apt, "install", "-y", "--no-install-recommends", *packages, *TEST_FONTS], stdout=subprocess.DEVNULL
        )
        packages = missing_packages()
    if packages:
        say(
            "Some tests will be skipped, because system packages are missing and could not be installed from here.\n"
            f"On Debian and Ubuntu: sudo apt-get install {' '.join(packages + TEST_FONTS)}"
        )


def test(arguments: "list[str]") -> int:
    """Install what the tests need and run pytest. A quick run installs only the Python packages for development."""
    prepare("dev")
    if "--quick" not in arguments:
        install_hosts()
        if sys.platform == "linux":
            install_system_packages()
    if sys.platform == "linux" and not succeeds([PYTHON, "-c", "import PySide6.QtWidgets"]):
        say("The tests of the window will be skipped. " + ask_about_qt("print(advice(missing))"))
        arguments = ["-p", "no:pytest-qt", *arguments]
    # Without cached bytecode, each worker would compile all the tests anew.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    # The caller's arguments come last, so that their own `-n` wins.
    return subprocess.call([PYTHON, "-m", "pytest", *parallel_options(arguments), *arguments], cwd=ROOT, env=env)


def install_hosts() -> None:
    """Install the real agent programs that the end-to-end tests drive, or say which tests will be skipped."""
    if not install("hosts"):
        say("The tests on dsh and Claude Code will be skipped, because those could not be installed on this system.")
    if not install_node_hosts():
        say("The tests on Codex, Gemini CLI and OpenCode will be skipped: they need Node.js 20 or newer, with npm.")


def parallel_options(arguments: "list[str]") -> "list[str]":
    """Return pytest's options for a parallel run, unless single files were named or output is to be shown.

    A quick run has two workers for each core, because many of its tests wait for the app's timers. The full run has
    one, because real hosts and windows need the processor in order to answer in time.
    """
    if any(argument in ("-s", "--pdb") or ".py" in argument for argument in arguments):
        return []
    workers = str(min(2 * (os.cpu_count() or 1), 8)) if "--quick" in arguments else "logical"
    return ["-n", workers, "--maxprocesses", "8", "--dist", "worksteal"]


def run(arguments: "list[str]") -> int:
    prepare()
    command = [PYTHON, "-P", "-m", "engramory_desktop", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # So that signals reach the app itself.
    return subprocess.call(command)


def bundle(arguments: "list[str]") -> int:
    """Build the app with its own Python, and leave the folder and an archive of it in dist."""
    prepare("bundle")
    if sys.platform == "linux":  # PyInstaller silently leaves out a library that this system lacks.
        advice = ask_about_qt("print(advice(missing) if missing else '')")
        if advice:
            raise Failure(advice)
    recipe = os.path.join("packaging", "bundle.spec")
    subprocess.check_call([PYTHON, "-m", "PyInstaller", "-y", "--log-level", "WARN", *arguments, recipe], cwd=ROOT)
    dist = os.path.join(ROOT, "dist")
    archive = os.path.join(dist, f"engramory-desktop-{platform.system()}-{platform.machine()}".lower())
    # Python's zip would lose the links that the folder holds on Linux and macOS.
    if sys.platform == "darwin":
        archive += ".zip"
        subprocess.check_call(["ditto", "-c", "-k", "--keepParent", "Engramory Desktop.app", archive], cwd=dist)
    else:
        archive = shutil.make_archive(archive, "zip" if os.name == "nt" else "gztar", dist, "engramory-desktop")
    say(f"Made {archive}")
    return 0


def main(arguments: "list[str]") -> int:
    command = {"run": run, "test": test, "bundle": bundle}.get(arguments[0]) if arguments else None
    if command is None:
        print(__doc__, end="")
        return 0 if arguments in (["-h"], ["--help"]) else 64
    try:
        return command(arguments[1:])
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
