"""One trial: a copy of a store in a scratch home, something done to it, and what the real loss watch makes of that."""

import os
import random
import shutil
import subprocess
import tempfile
from unittest import mock

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from engramory_desktop.store.fields import body_of
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support import quick
from tests.support.sandbox import Sandbox, write

INDEX = "MEMORY.md"


class NotApplicable(Exception):
    """The store lacks what the trial needs, such as five notes."""


class Trial:
    def __init__(self, sandbox, source, seed):
        self.sandbox, self.chance = sandbox, random.Random(seed)
        self.folder = shutil.copytree(source, sandbox.global_store, copy_function=shutil.copyfile)
        for folder in (self.folder, *(path for path in self.folder.rglob("*") if path.is_dir())):
            folder.chmod(0o700)
        self.service = Service(sandbox.env)
        self.place = self.service.place_named(str(self.folder))
        self.notes = [note.file for note in self.service.upkeep.draft(self.place).store.notes]
        self.must_return = {}  # By file, the lines that Undo has to bring back.
        self.must_stay = {}  # By file, the bytes that Undo has to leave alone. None stands for a deleted file.
        self.record()

    def record(self):
        self.service.history.record(self.place)

    def alerts(self):
        """Judge the store as the app does after ten quiet seconds."""
        self.record()
        self.service.upkeep.losses.judge_now(self.place)
        return self.service.upkeep.losses.open_in(self.place)

    def let_time_pass(self):
        """Make all that was done so far a day old."""
        assert not self.alerts()
        with self.service.history.records.database.writing() as db:
            db.execute("UPDATE changes SET time = time - 86400")

    def pick(self, count, among=None):
        """Choose notes that no other part of this trial uses."""
        fitting = [file for file in self.notes if among is None or among(self.body(file))]
        if len(fitting) < count:
            raise NotApplicable
        chosen = self.chance.sample(fitting, count)
        self.notes = [file for file in self.notes if file not in chosen]
        return chosen

    def victims(self, count, among=None):
        chosen = self.pick(count, among)
        self.expect_back(*chosen)
        return chosen

    def expect_back(self, *files):
        """Require of Undo these files' present text, and the pointers to them."""
        for file in files:
            self.must_return.setdefault(file, set()).update((self.body(file)).splitlines())
            self.must_return.setdefault(INDEX, set()).update(line.rstrip("\r\n") for line in self.pointers_to([file]))

    def read(self, file):
        return (self.folder / file).read_bytes().decode("utf-8-sig", "replace")

    def body(self, file):
        return body_of(self.read(file))

    def write(self, file, content):
        write(self.folder / file, content)

    def write_body(self, file, body):
        text = self.read(file)
        self.write(file, text[: len(text) - len(body_of(text))] + body)

    def append(self, file, text):
        self.write(file, self.read(file).rstrip("\r\n") + "\n" + text)

    def pointers_to(self, files):
        text = self.read(INDEX)
        lines = text.split("\n")
        return [lines[pointer.line - 1] + "\n" for pointer in find_pointers(text) if pointer.target in files]

    def unpoint(self, files):
        going = self.pointers_to(files)
        self.write(INDEX, "\n".join(line for line in self.read(INDEX).split("\n") if line + "\n" not in going))

    def delete(self, files):
        for file in files:
            (self.folder / file).unlink()

    def write_elsewhere(self, texts):
        """Write notes into another store that history follows."""
        folder = write(self.sandbox.home / "other" / INDEX, "# Other\n").parent
        self.service.history.record(place := self.service.place_named(str(folder)))
        for number, text in enumerate(texts):
            write(folder / f"other-{number}.md", text)
        self.service.history.record(place)

    def git(self, *commands):
        for command in commands:
            words = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *command.split()]
            subprocess.run(words, cwd=self.folder.parent, check=True, capture_output=True)

    def commit_all(self):
        self.git("init -b main", "add -A", "commit -m all")

    def save(self, name, description, body):
        return self.service.notes.save(self._caller(), Fact(name, description, "project", body, "global"))["file"]

    def forget(self, file):
        self.service.notes.forget(self._caller(), file)

    def undo_works(self):
        for loss in reversed(self.alerts()):
            self.service.upkeep.losses.undo(self.place, loss)
        paths = {file: self.folder / file for file in (*self.must_return, *self.must_stay)}
        now = {file: path.read_bytes() if path.exists() else None for file, path in paths.items()}
        is_back = all(
            now[file] is not None and lines <= set(self.read(file).splitlines())
            for file, lines in self.must_return.items()
        )
        return is_back and all(now[file] == data for file, data in self.must_stay.items()) and not self.alerts()

    def _caller(self):
        return Caller("codex", str(self.sandbox.project), {})


def run_trial(source, action, seed):
    """Return "quiet", "undone" or "not undone", or None if the action does not apply to this store."""
    with tempfile.TemporaryDirectory(prefix="ed", dir=quick.scratch_folder()) as root:
        sandbox = Sandbox(root)
        with mock.patch.dict(os.environ, sandbox.env, clear=True):
            trial = Trial(sandbox, source, f"{source.name} {action.__name__} {seed}")
            try:
                action(trial)
                if not trial.alerts():
                    return "quiet"
                return "undone" if trial.undo_works() else "not undone"
            except NotApplicable:
                return None
            finally:
                trial.service.history.records.database.close()


def stores_in(folder):
    return sorted(index.parent for index in folder.resolve().glob(f"*/{INDEX}"))
