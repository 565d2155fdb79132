"""Lets a quick run set machines up once, and put their files back for each test that starts from that state.

The app remembers each folder's path and inode. So every world is at the same path, and its folders are kept between
tests and not copied. The full run sets the machines up anew for every test.
"""

import gc
import os
import shutil
import time
from pathlib import Path

from engramory_desktop.files import probing
from tests.support.machines import World

_FRESH_SECONDS = 8  # The app judges changes by their age, and the setup's changes must still count as recent.


class Snapshot:
    """The folders and files below a root, as they are now."""

    def __init__(self, root):
        gc.collect()  # Closes the databases of services that are no longer used.
        self._root, self._taken = root, time.monotonic()
        self._inodes = {path: path.stat().st_ino for path in root.rglob("*") if path.is_dir()}
        self._files = {path: (path.read_bytes(), path.stat()) for path in root.rglob("*") if path.is_file()}

    def put_back(self, kept):
        """Make the root as it was, out of the folders that a test has left in `kept`. Return False if they won't do."""
        if time.monotonic() > self._taken + _FRESH_SECONDS or not kept.exists():
            return False
        for path, inode in self._inodes.items():
            now = kept / path.relative_to(self._root)
            if not now.is_dir() or now.lstat().st_ino != inode:
                return False
        shutil.rmtree(self._root)
        kept.rename(self._root)
        for folder in (self._root, *self._inodes):
            for entry in [*os.scandir(folder)]:
                if not entry.is_dir(follow_symlinks=False):
                    os.unlink(entry)
                elif Path(entry) not in self._inodes:
                    shutil.rmtree(entry)
        for path, (data, info) in self._files.items():
            path.write_bytes(data)
            path.chmod(info.st_mode)
            os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))
        return True


class ReusedWorld(World):
    """`snapshots` and `folder` last for the whole run."""

    def __init__(self, folder, snapshots):
        super().__init__(folder / "world")
        self._snapshots, self._kept = snapshots, None
        self.root.mkdir()

    def prepare(self, steps):
        machines = sorted(os.listdir(self.root))  # Tests that share the steps may still differ in their machines.
        kept = self.root.with_name("-".join([steps.__module__, steps.__qualname__, *machines]))
        if not (kept in self._snapshots and self._snapshots[kept].put_back(kept)):
            shutil.rmtree(kept, ignore_errors=True)
            steps()
            self._snapshots[kept] = Snapshot(self.root)
        self._kept = kept

    def close(self):
        probing._asked.clear()  # A path that one test made hang would still count as hung in the next.
        if self._kept:
            self.root.rename(self._kept)
        else:
            shutil.rmtree(self.root)
