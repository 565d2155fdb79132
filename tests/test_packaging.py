import ast
import importlib.util
import runpy
import sys

import pytest

from tests.support.sandbox import ROOT, write

SCRIPT = ROOT / "packaging" / "bootstrap.py"


@pytest.fixture
def bootstrap():
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_every_package_ships(monkeypatch):
    listed = []
    monkeypatch.setattr("setuptools.setup", lambda packages: listed.extend(packages))
    monkeypatch.chdir(ROOT)
    runpy.run_path("setup.py")
    found = {
        ".".join(file.parent.relative_to(ROOT).parts) for file in (ROOT / "engramory_desktop").rglob("__init__.py")
    }
    assert set(listed) == found | {"engramory_desktop.resources"}


def test_the_bootstrap_script_parses_on_an_old_python():
    assert ast.parse(SCRIPT.read_text(), feature_version=(3, 6)).body


def test_an_old_python_finds_a_newer_one_or_says_how_to_get_it(bootstrap, sandbox, monkeypatch):
    monkeypatch.setenv("PATH", str(sandbox.root / "bin"))
    monkeypatch.setattr(bootstrap, "OLDEST", (3, 99))
    with pytest.raises(bootstrap.Failure, match=r"python\.org/downloads"):
        bootstrap.find_python()
    newer = write(sandbox.home / ".pyenv/versions/3.99.0/bin/python3", "#!/bin/sh\nexit 0\n")
    newer.chmod(0o755)
    assert bootstrap.find_python() == [str(newer)]


def test_without_the_right_to_install_it_says_what_is_missing(bootstrap, sandbox, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(sandbox.root / "bin"))
    monkeypatch.setattr(bootstrap, "PYTHON", sys.executable)
    bootstrap.install_system_packages()
    said = capsys.readouterr().err
    assert "will be skipped" in said
    assert "xvfb xdotool trayer" in said
