"""What a bundle does differently, as far as that shows without building one."""

import pytest

from engramory_desktop.files import bundle
from engramory_desktop.hosts.registry import TITLES
from engramory_desktop.service.facade import Service
from tests.support.sandbox import tree


@pytest.mark.parametrize("host", TITLES)
def test_a_bundles_wiring_is_known_as_ours_and_is_repaired_and_removed(sandbox, service, monkeypatch, host):
    def wire(connects):
        service.connections.carry_out(service.connections.plan(host, connects=connects))
        return {file: [*filter(None, data.splitlines())] for file, data in tree(sandbox.home).items()}

    def wire_as_bundle():
        with monkeypatch.context() as patch:
            patch.setattr("sys._MEIPASS", "inside", raising=False)
            return wire(True)

    plain = wire(True)
    bundled = b"".join(line for lines in wire_as_bundle().values() for line in lines)
    assert b"engramory-hook" in bundled
    assert b"engramory_desktop.relay" not in bundled and b"engramory_desktop.cli" not in bundled
    assert [status.name for status in Service(sandbox.env).connections.agents().connected if status.outdated] == [host]
    assert wire(True) == plain
    wire_as_bundle()
    assert wire(False) == {}


@pytest.mark.parametrize("own", [{}, {"LD_LIBRARY_PATH": "/mine"}])
def test_the_environment_is_the_users_again(own):
    environ = dict.fromkeys(("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "_PYI_ARCHIVE_FILE"), "/inside") | {"HOME": "/home"}
    environ |= {f"{name}_ORIG": value for name, value in own.items()}
    bundle.restore_environment(environ)
    assert environ == {"HOME": "/home", **own}
