"""Which files are simply as git has them, as after a switch of branches."""

import hashlib
import io
import os
from collections.abc import Mapping

from engramory_desktop.store.git import git
from engramory_desktop.store.projects import up_to_git_root


def as_in_git(root: str, files: Mapping[str, tuple[bytes, bytes | None]]) -> set[str]:
    """`files` holds each one's earlier and present content.

    A missing file counts only if git has its earlier content, since an ignored store is missing from every commit.
    """
    top = up_to_git_root(root)[-1]
    names = [file for file in files if "\n" not in file]
    if not names or not os.path.exists(os.path.join(top, ".git")):
        return set()
    prefix = os.path.relpath(root, top).replace(os.sep, "/")
    asked = [line for file in names for line in (f"HEAD:./{prefix}/{file}", *_ids(files[file][0]))]
    done = git(top, "cat-file", "--batch-check=%(objectname)", given=os.fsencode("\n".join(asked) + "\n"))
    if done is None or done.returncode:
        return set()
    answers, found = io.BytesIO(done.stdout), set()
    for file in names:
        head, *earlier = (answers.readline().strip().decode(errors="replace") for _ in range(1 + len(_ids(b""))))
        now = files[file][1]
        is_known = any(not answer.endswith(" missing") for answer in earlier)
        if (head.endswith(" missing") and is_known) if now is None else head in _ids(now):
            found.add(file)
    return found - _untracked(top, prefix, [file for file in found if files[file][1] is None])


def _untracked(top: str, prefix: str, missing: list[str]) -> set[str]:
    """Those that git ignores and did not itself just take away: it knows them only from before they were ignored."""
    paths = {os.fsencode(f"./{prefix}/{file}"): file for file in missing}
    done = git(top, "check-ignore", "-z", "--stdin", given=b"\0".join(paths)) if paths else None
    if not (ignored := [path for path in (done.stdout.split(b"\0") if done else ()) if path in paths]):
        return set()
    move = git(top, "reflog", "-1", "--format=%gs")
    if move and not move.stdout.startswith(b"commit"):
        asked = b"".join(b"HEAD@{1}:%s\n" % path for path in ignored)
        if (done := git(top, "cat-file", "--batch-check=%(objectname)", given=asked)) and not done.returncode:
            answers = zip(ignored, done.stdout.split(b"\n"), strict=False)
            ignored = [path for path, answer in answers if answer.endswith(b" missing")]
    return {paths[path] for path in ignored}


def _ids(data: bytes) -> list[str]:
    """What git may call this content: it may have changed the line endings."""
    forms = (data, data.replace(b"\r\n", b"\n"))
    return [
        hashlib.new(kind, b"blob %d\0%s" % (len(form), form)).hexdigest()
        for form in forms
        for kind in ("sha1", "sha256")
    ]
