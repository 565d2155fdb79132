"""Several scratch homes that sync through one bare repository."""

import contextlib
import io
import json
import os
import subprocess
from unittest import mock

from engramory_desktop.service.facade import Service
from tests.support import quick
from tests.support.repositories import clone, git, make_repository
from tests.support.sandbox import Sandbox, write

ORIGIN = "https://example.invalid/team/shop.git"
_LESS_WORK_FOR_GIT = "[receive]\nautogc = false\n[pack]\nthreads = 1\n"


def files_of(folder):
    """The text of each markdown file below a folder, by its path there."""
    found = (path for path in folder.rglob("*.md") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode(errors="replace") for path in found}


class Machine(Sandbox):
    def __init__(self, world, name):
        super().__init__(world.root / name)
        self.world, self.name = world, name
        self.kept = self.home / ".engramory" / "projects"
        if quick.is_on:
            self.env["GIT_CONFIG_SYSTEM"] = str(write(self.root / "gitconfig", _LESS_WORK_FOR_GIT))

    @contextlib.contextmanager
    def service(self):
        """A new service in this process, as a command on this machine would open it."""
        with mock.patch.dict(os.environ, self.env, clear=True):
            yield Service(self.env)

    def set_up(self, left_out=()):
        with self.service() as service:
            service.sync.set_up(
                str(self.world.repository), [service.place_named(str(one)) for one in left_out], self.name
            )
        return self.sync()

    def try_sync(self, **options):
        with self.service() as service:
            return service.sync.run(**options)

    def sync(self, **options):
        status = self.try_sync(**options)
        assert status.error is None, str(status.error)
        return status

    def command(self, *arguments, **options):
        return self.run("engramory", *arguments, **options)

    def sync_status(self):
        return json.loads(self.command("sync", "status", "--json").stdout)

    def check_out(self, path="src/shop-api", origin=ORIGIN, *options):
        """Clone the world's project, and let the app meet it as it does when an agent works there."""
        folder = self.home / path
        folder.parent.mkdir(parents=True, exist_ok=True)
        return self.work_in(clone(self.world.upstream(), folder, origin, *options))

    def work_in(self, folder):
        with self.service() as service:
            service.catalog.add_project(str(folder))
        return folder

    def install_claude(self):
        write(self.home / ".claude" / "settings.json", "{}")

    def context(self, folder, host):
        with self.service() as service:
            return service.owner_context(str(folder), host)

    def changes(self, store):
        with self.service() as service:
            return service.history.changes(service.place_named(str(store)))

    def alerts(self, store):
        with self.service() as service:
            service.upkeep.look_for_losses(place := service.place_named(str(store)))
            return service.upkeep.open_losses(place)


class World:
    def __init__(self, root):
        self.root, self.repository = root, root / "memory.git"

    def machine(self, name):
        return Machine(self, name)

    def prepare(self, steps):
        """Run a fixture's steps, which must come first and change only files. A `ReusedWorld` may skip them."""
        steps()

    def upstream(self):
        folder = self.root / "upstream"
        return folder if folder.exists() else make_repository(folder)

    def files(self):
        """The text of each file in the repository, by its path."""
        if not git(self.repository, "for-each-ref"):
            return {}
        listed = [line.split("\t", 1) for line in git(self.repository, "ls-tree", "-r", "-z", "HEAD").split("\0")[:-1]]
        ids = "".join(f"{facts.split()[2]}\n" for facts, _ in listed).encode()
        output = io.BytesIO(subprocess.check_output(["git", "-C", self.repository, "cat-file", "--batch"], input=ids))
        files = {}
        for _, name in listed:
            size = int(output.readline().split()[2])
            files[name] = output.read(size + 1)[:size].decode().replace("\r\n", "\n")
        return files

    def everything_ever(self):
        return git(self.repository, "log", "--all", "--patch", "--text")

    def commit_by_hand(self, files):
        """Commit any paths at all. A value is a text, None to delete, or a mode with a text."""
        stream = b"commit refs/heads/main\ncommitter Web <web@example.invalid> 1 +0000\ndata 0\n"
        stream += b"from refs/heads/main^0\n" if git(self.repository, "for-each-ref") else b""
        for path, value in files.items():
            mode, text = value if isinstance(value, tuple) else ("100644", value)
            data = text.encode() if isinstance(text, str) else text
            name = os.fsencode(path)
            stream += (
                b"D %b\n" % name
                if data is None
                else b"M %b inline %b\ndata %d\n%b\n" % (mode.encode(), name, len(data), data)
            )
        subprocess.run(["git", "-C", self.repository, "fast-import", "--quiet"], input=stream, check=True)
