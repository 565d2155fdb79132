"""The app's own clone of the sync repository.

It is bare, and is used only through git's plumbing. No file is ever checked out, so neither the user's line-ending
settings and filters nor the names in the repository can have any effect on the disk. Git merges nothing either: each
commit is made on top of what was just fetched. One process at a time uses the clone, which its caller sees to.
"""

import contextlib
import json
import os
import re
import shutil
import stat
import subprocess
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from engramory_desktop.files.paths import shorten
from engramory_desktop.files.reading import MIB
from engramory_desktop.files.sharing import retried
from engramory_desktop.files.writing import make_private_folder
from engramory_desktop.messages import UserError, say
from engramory_desktop.store.edits import FILE_LIMIT
from engramory_desktop.sync import layout
from engramory_desktop.sync.git import explain_failure, run_git, without_credentials, words_of
from engramory_desktop.sync.targets import is_folder

_NEXT = "refs/engramory/next"
_EMAIL = "sync@engramory.invalid"
_OUR_FORMAT = layout.json_file({"format": layout.FORMAT})
_CLONE_SECONDS = 600
_COMMITS_FOR_AUTHORS = 200
_STARTER_FILE = re.compile(r"(readme|licen[cs]e)(\.\w+)?|\.git(ignore|attributes|keep)", re.IGNORECASE)
_DAMAGED = re.compile(
    rb"not a git repository: |is corrupt|object file .* is empty|bad object|broken ref|bad config line"
)
_LOST_RACE = re.compile(rb"\[rejected\]|cannot lock ref .* but expected|reference already exists|incorrect old value")


class Entry(NamedTuple):
    """A file of the repository."""

    mode: str
    id: str
    size: int

    @property
    def is_regular(self) -> bool:
        return self.mode.startswith("100")


class Author(NamedTuple):
    """A machine, or a person who committed to the repository by hand."""

    name: str
    is_person: bool
    time: int  # Of the commit.


class Tree:
    """What the repository holds at one commit. An empty repository has no commit."""

    def __init__(self, clone: "Clone", commit: str | None, branch: str) -> None:
        self.commit, self.branch = commit, branch
        self.files: dict[str, Entry] = {}
        self.folder_ids: dict[str, str] = {}  # A folder's id changes whenever anything below it does.
        self._clone = clone
        self._subfolders = defaultdict[str, list[str]](list)
        self._objects: dict[str, dict[str, object]] = {}
        listing = clone.git("ls-tree", "-r", "-t", "-l", "-z", commit) if commit else b""
        for line in listing.decode(errors="surrogateescape").split("\0")[:-1]:
            facts, _, path = line.partition("\t")
            mode, kind, key, size = facts.split()
            if kind == "tree":
                self.folder_ids[path] = key
                self._subfolders[path.rpartition("/")[0]].append(path)
            else:
                self.files[path] = Entry(mode, key, int(size) if size.isdigit() else 0)
        self._paths = sorted(self.files)

    def subfolders(self, folder: str) -> list[str]:
        return self._subfolders.get(folder, [])

    def below(self, folder: str) -> dict[str, Entry]:
        """Return the files anywhere below a folder, by their paths from there."""
        first, last = bisect_left(self._paths, f"{folder}/"), bisect_left(self._paths, f"{folder}0")  # `0` follows `/`.
        return {path[len(folder) + 1 :]: self.files[path] for path in self._paths[first:last]}

    def has_room_for(self, path: str) -> bool:
        """Say whether a new file can be added without taking the place of a folder, or lying below a file."""
        parts = path.split("/")
        return path not in self.folder_ids and all("/".join(parts[:at]) not in self.files for at in range(len(parts)))

    def read(self, entry: Entry) -> bytes:
        """Return a file's content. Raises UserError for a link, and for a file over the limit."""
        if not entry.is_regular or entry.size > FILE_LIMIT:
            raise UserError(say("Only regular files of up to {size} MiB are taken.", size=FILE_LIMIT // MIB))
        return self._clone.contents([entry.id]).get(entry.id, b"")

    def json(self, path: str) -> dict[str, object]:
        """Return the object in a JSON file, or an empty one if the file is missing or broken."""
        return self.jsons([path])[path]

    def jsons(self, paths: Iterable[str]) -> dict[str, dict[str, object]]:
        """Do the same as `json` for several files, which is much quicker than one by one."""
        entries = {path: self.files.get(path) for path in paths}
        usable = {one.id for one in entries.values() if one and one.is_regular and one.size <= MIB}
        for key, data in self._clone.contents(usable - self._objects.keys()).items():
            self._objects[key] = {}
            with contextlib.suppress(ValueError, RecursionError):
                self._objects[key] = value if isinstance(value := json.loads(data), dict) else {}
        return {path: self._objects.get(entry.id, {}) if entry else {} for path, entry in entries.items()}


class Clone:
    def __init__(self, path: str, target: str, environ: Mapping[str, str]) -> None:
        self.path, self.target = path, target
        self._environ = environ
        self._tree: Tree | None = None

    def fetch(self) -> Tree:
        """Return what the repository holds now. Raises UserError if it cannot be reached, or is not for this app."""
        if not os.path.isdir(self.path):
            self._make()
        else:
            self._remove_locks()
            done = self._run(
                "fetch", "--quiet", "--prune", "--no-tags", "--", self.target, "+refs/heads/*:refs/heads/*"
            )
            if done.returncode and _DAMAGED.search(done.stderr):
                self._make()
            elif done.returncode:
                raise UserError(explain_failure(done, self.target))
        return self.last_fetched()

    def last_fetched(self) -> Tree:
        """Return what the repository held when it was last reached."""
        listed = (
            self.git("for-each-ref", "--format=%(HEAD)%(refname) %(objectname)", "refs/heads").decode().splitlines()
        )
        commits = dict(line[1:].split() for line in listed)
        default = [line[1:].split()[0] for line in listed if line.startswith("*")]
        if commits:
            branch = next(name for name in (*default, "refs/heads/main", *commits) if name in commits)
        else:
            branch = self.git("symbolic-ref", "HEAD").decode().strip()
        if not (self._tree and (self._tree.commit, self._tree.branch) == (commits.get(branch), branch)):
            self._tree = Tree(self, commits.get(branch), branch)
        self._check_format(self._tree)
        return self._tree

    def contents(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Return the contents that have these ids. Those that the clone lacks are left out."""
        if not (asked := "".join(f"{key}\n" for key in set(ids))):
            return {}
        output, at, found = self.git("cat-file", "--batch", given=asked.encode()), 0, {}
        while at < len(output):
            start = output.index(b"\n", at) + 1
            key, *facts = output[at:start].decode().split()
            at = start
            if facts != ["missing"]:
                found[key] = output[start : start + int(facts[1])]
                at += int(facts[1]) + 1
        return found

    def includes(self, commit: str | None, earlier: str) -> bool:
        """Say whether `earlier` is this commit or one before it."""
        if commit in (None, earlier):
            return commit is not None
        return self._run("merge-base", "--is-ancestor", earlier, str(commit)).returncode == 0

    def authors(self, tree: Tree, folder: str) -> dict[str, Author]:
        """Return who last changed each of a folder's files, as far as the latest commits tell."""
        options = f"--max-count={_COMMITS_FOR_AUTHORS}", "--format=%x01%ct %ce %an", "--name-only", "--no-renames", "-z"
        log = self.git("log", *options, "--no-follow", str(tree.commit), "--", folder).decode(errors="replace")
        found: dict[str, Author] = {}
        for commit in log.split("\x01")[1:]:
            who, *paths = commit.split("\0")
            when, email, name = who.split(" ", 2)
            for path in paths:
                found.setdefault(
                    path.lstrip("\n").removeprefix(f"{folder}/"), Author(name, email != _EMAIL, int(when or 0))
                )
        return found

    def commit(self, tree: Tree, changes: Mapping[str, bytes | None], machine: str) -> str:
        """Make a commit on top of the tree's, in which these files are written or deleted. Return its id."""

        def counted(data: bytes) -> bytes:
            return b"data %d\n%b\n" % (len(data), data)

        if layout.FORMAT_FILE not in tree.files:
            first = {layout.FORMAT_FILE: _OUR_FORMAT}
            changes = first | ({} if "README.md" in tree.files else {"README.md": layout.README}) | dict(changes)
        stream = [
            f"commit {_NEXT}\nmark :1\ncommitter {machine} <{_EMAIL}> {int(time.time())} +0000\n".encode(),
            counted(f"Sync from {machine}\n".encode()),
            f"from {tree.commit}\n".encode() if tree.commit else b"",
        ]
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            name = b'"%b"' % re.sub(rb'["\\\n]', lambda mark: b"\\%03o" % mark[0][0], path.encode(errors="replace"))
            stream.append(b"D %b\n" % name if data is None else b"M 100644 inline %b\n%b" % (name, counted(data)))
        stream.append(b"\nget-mark :1\ndone\n")  # Prints the commit's id.
        return self.git("fast-import", "--quiet", "--force", "--done", given=b"".join(stream)).decode().strip()

    def first_commit_like(self, tree: Tree, machine: str) -> str:
        """Make a commit with the same files as this tree's, and with no history. Return its id."""
        identity = "-c", f"user.name={machine}", "-c", f"user.email={_EMAIL}"
        options = "--no-gpg-sign", "-m", f"Start afresh from {machine}"
        return self.git(*identity, "commit-tree", *options, f"{tree.commit}^{{tree}}").decode().strip()

    def push(self, commit: str, branch: str, replacing: str | None = None) -> bool:
        """Push a commit. Return False if another machine has pushed first. Any other failure is a UserError.

        With `replacing`, the branch loses its history, provided that it is still at that commit.
        """
        # A folder's repository is served by a git of this user's, which should run that repository's hooks alone.
        is_local = is_folder(self.target) or self.target.startswith("file://")
        serving = ["--receive-pack=git -c core.hooksPath=hooks receive-pack"] if is_local else []
        options = "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", *serving
        lease = [f"--force-with-lease={branch}:{replacing}"] if replacing else []
        done = self._run("push", *options, *lease, "--", self.target, f"{commit}:{branch}")
        if done.returncode and _LOST_RACE.search(done.stdout + done.stderr):
            return False
        if done.returncode:
            raise UserError(explain_failure(done, self.target))
        self.git("update-ref", branch, commit)
        self._run("gc", "--auto", "--quiet")
        return True

    def drop_unused(self) -> None:
        """Erase whatever is no longer in the repository's history."""
        self._run("update-ref", "-d", _NEXT)
        self._run("reflog", "expire", "--expire=now", "--all")
        self._run("gc", "--prune=now", "--quiet")

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        """Run git on the clone alone, and return its output."""
        done = self._run(*arguments, given=given)
        if done.returncode:
            message = say(
                "The app's clone cannot be used. Check that the disk has room, or delete {path} and sync again. "
                "Git said: {words}",
                path=shorten(self.path),
                words=words_of(done),
            )
            raise UserError(message)
        return done.stdout

    def _run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        return run_git(self._environ, f"--git-dir={self.path}", *arguments, given=given)

    def _make(self) -> None:
        """Clone beside the clone's place, so that an interrupted attempt is never taken for it."""
        unfinished, options = f"{self.path}.new", ["--quiet", "--bare", "--no-local", "--no-tags", "--template="]
        make_private_folder(os.path.dirname(self.path))
        remove_clone(unfinished)
        has_own_ssh = "GIT_SSH" in self._environ or run_git(self._environ, "config", "core.sshCommand").stdout
        if not has_own_ssh:
            options.append("--config=core.sshCommand=ssh -o BatchMode=yes -o ConnectTimeout=20")
        done = run_git(self._environ, "clone", *options, "--", self.target, unfinished, seconds=_CLONE_SECONDS)
        if done.returncode:
            raise UserError(explain_failure(done, self.target))
        remove_clone(self.path)
        retried(lambda: os.rename(unfinished, self.path))

    def _remove_locks(self) -> None:
        """Delete the lock files of a git that was killed."""
        for folder in ("", "refs/heads", "refs/engramory"):
            with contextlib.suppress(OSError):
                for name in os.listdir(os.path.join(self.path, folder)):
                    if name.endswith(".lock"):
                        os.unlink(os.path.join(self.path, folder, name))

    def _check_format(self, tree: Tree) -> None:
        """Raise UserError unless the repository is ours, or has no more than what a git host starts one with."""
        if (file := tree.files.get(layout.FORMAT_FILE)) and file.is_regular and file.id == layout.blob_id(_OUR_FORMAT):
            return  # Its id shows that the file is as this app writes it, so git need not be started to read it.
        target, version = without_credentials(self.target), tree.json(layout.FORMAT_FILE).get("format")
        if isinstance(version, int) and version > layout.FORMAT:
            message = say(
                "{target} has format {number}, which is newer than this app knows. Upgrade Engramory on this machine.",
                target=target,
                number=version,
            )
            raise UserError(message)
        if tree.commit and len(tree.commit) != len(layout.blob_id(b"")):
            message = say("{target} uses SHA-256, which sync cannot. Use an ordinary git repository.", target=target)
            raise UserError(message)
        if version != layout.FORMAT and layout.FORMAT_FILE in tree.files:
            message = say(
                "{file} in {target} names no format. Restore that file in the repository, and sync again.",
                file=layout.FORMAT_FILE,
                target=target,
            )
            raise UserError(message)
        if version != layout.FORMAT and not all(map(_STARTER_FILE.fullmatch, tree.files)):
            message = say(
                "{target} holds something else, so it was left as it is. Set sync up with an empty repository, or "
                "with the one that your other machines use.",
                target=target,
            )
            raise UserError(message)


def remove_clone(path: str) -> None:
    """Delete a clone if there is one. Git makes its files read-only, which stops Windows from deleting them."""
    for folder, _, names in os.walk(path):
        for name in names:
            os.chmod(os.path.join(folder, name), stat.S_IRUSR | stat.S_IWUSR)
    with contextlib.suppress(FileNotFoundError):
        retried(lambda: shutil.rmtree(path))
