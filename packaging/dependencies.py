"""Check the dependencies that pyproject.toml declares. It needs uv, which `bootstrap.py test` installs.

usage: .venv/bin/python packaging/dependencies.py wheels
       .venv/bin/python packaging/dependencies.py lowest [pytest's arguments]

`wheels` checks that macOS and Windows can install the app without a compiler.
`lowest` runs the quick tests and the window's with the lowest allowed version of each dependency, in build/lowest.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LOWEST = ROOT / "build" / "lowest"
# Each system, with the oldest Python that it supports. For Windows on Arm, PyYAML has no wheel before Python 3.12.
SYSTEMS = {
    "x86_64-apple-darwin": "3.11",
    "aarch64-apple-darwin": "3.11",
    "x86_64-pc-windows-msvc": "3.11",
    "aarch64-pc-windows-msvc": "3.12",
}
OLDEST_MACOS = "13.0"  # Qt's wheels need it.


def uv(*arguments: str | Path, given: str = "") -> str:
    """Run uv and return its output. If it fails, it has said why."""
    return subprocess.run(
        [sys.executable, "-m", "uv", "--quiet", *arguments],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        input=given,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout


def resolved(*options: str) -> str:
    """Return the app's dependencies as exact versions, one a line."""
    return uv("pip", "compile", "pyproject.toml", "--no-header", "--no-annotate", "--only-binary", ":all:", *options)


def check_wheels() -> int:
    for system, python in SYSTEMS.items():
        count = len(resolved("--python-platform", system, "--python-version", python).splitlines())
        print(f"{system}, Python {python}: {count} packages, all with wheels", flush=True)
    return 0


def test_lowest(arguments: list[str]) -> int:
    """Only the app's own dependencies are held down. Theirs, and the tools for testing, are the newest that fit."""
    floors = resolved("--python", sys.executable, "--resolution", "lowest-direct", "--no-deps")
    print("Testing with", *floors.split(), flush=True)
    python = LOWEST / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("venv", "--clear", "--python", sys.executable, LOWEST)
    uv("pip", "install", "--python", python, "--editable", ".[dev]", "--requirement", "-", given=floors)
    workers = str(min(2 * (os.cpu_count() or 1), 8))
    options = ["--quick", "--window", "-n", workers, "--dist=worksteal"]
    return subprocess.call([python, "-m", "pytest", *options, *arguments], cwd=ROOT)


def main(arguments: list[str]) -> int:
    try:
        if arguments == ["wheels"]:
            return check_wheels()
        if arguments[:1] == ["lowest"]:
            return test_lowest(arguments[1:])
    except subprocess.CalledProcessError:
        return 1
    print(__doc__, end="")
    return 0 if arguments in (["-h"], ["--help"]) else 64


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
