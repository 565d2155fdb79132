"""Looks at a folder to find out which checkout it belongs to, and compares checkouts. Nothing is written there.

Two questions are asked of a checkout, and each has evidence of its own.

*Is it the same one as before?* The path cannot say: checkouts are moved, and a new one can take an old one's place. Nor
can the remote or the commits, which change. So a checkout is recognised by when its `.git` folder was made. That mark
survives a rename, but not a move to another drive. The time at which git wrote `.git/description` does survive such a
move, so it is the second mark.

*Is it another clone of the same repository?* It is if both its origin and its root commit match.
"""

import os
import re

from engramory_desktop.db.projects import Checkout, Identity
from engramory_desktop.files.birth import birth_mark, is_dated
from engramory_desktop.files.paths import identity, resolve, stamp
from engramory_desktop.files.shares import is_unknown_share
from engramory_desktop.store.projects import git_folder_of, is_bare_repository, repository_root, up_to_git_root

# Git's two spellings of a remote: `scheme://user:password@host:port/path`, and `user@host:path`.
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^\]]*\]|[^/:]*)(?::\d*)?(?P<path>[^?#]*)", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/\\:]{2,}):(?P<path>.*)")


def checkout_at(directory: str | None, home: str) -> Checkout | None:
    """Return the checkout around a directory, with its marks but without its origin and root commit.

    Subfolders and worktrees belong to their main checkout, or to their bare repository. The home folder and a drive's
    root are no project, and a repository at either does not count for the folders below it.
    """
    if not directory or is_unknown_share(directory) or not os.path.isdir(directory):
        return None
    folder = resolve(directory)
    is_bare = is_bare_repository(folder)
    root = folder if is_bare else up_to_git_root(folder)[-1]
    git_folder = folder if is_bare else git_folder_of(root)
    main = repository_root(root)
    if main == git_folder and git_folder_of(os.path.dirname(main)) == git_folder:
        main = os.path.dirname(main)  # A bare repository is often kept as `.bare`, in a folder whose `.git` names it.
    if git_folder is None or _is_no_project(root, home) or _is_no_project(main, home):
        return None if _is_no_project(folder, home) else Checkout(folder, folder_birth=birth_mark(folder))
    if os.path.isdir(git_folder) and not os.path.lexists(os.path.join(git_folder, "HEAD")):
        # Codex's sandbox puts an empty `.git` into a plain folder while a command runs, and a new one each time.
        return Checkout(main, folder_birth=birth_mark(main))
    return Checkout(main, git_folder, birth_mark(main), birth_mark(git_folder), _git_stamp(git_folder))


def is_same_checkout(known: Checkout, seen: Checkout) -> bool:
    """Say whether `seen` is the known checkout, at its old place or a new one, going by what a move keeps."""
    is_at_same_path = is_same_path(known.path, seen.path)
    if known.git_folder and seen.git_folder:
        if known.git_birth != seen.git_birth:
            return False
        has_same_stamp = known.git_stamp == seen.git_stamp and (is_at_same_path or seen.git_stamp != "")
        return is_dated(seen.git_birth) or has_same_stamp
    if is_at_same_path and not known.git_folder and not seen.git_folder:
        return known.left_at is None  # A plain folder has nothing else to go by.
    # A plain folder that was moved, or a folder that gained or lost its repository.
    return known.folder_birth == seen.folder_birth and (is_at_same_path or is_dated(seen.folder_birth))


def has_come_from_another_drive(known: Checkout, seen: Checkout) -> bool:
    """Say whether `seen` is the known checkout, copied with its times and no longer at its old place.

    That is how a move between drives, or a restore from a backup, looks. `seen` must have its root commit.
    """
    if not seen.git_stamp or (known.git_stamp, known.root_commit) != (seen.git_stamp, seen.root_commit):
        return False
    return is_same_path(known.path, seen.path) or _git_stamp(known.git_folder) != known.git_stamp


def matching_facts(one: Checkout, other: Checkout) -> int:
    """Count how many of origin and root commit match. With both, the two are clones of one repository."""
    pairs = (one.origin, other.origin), (one.root_commit, other.root_commit)
    return sum(ours != "" and ours == theirs for ours, theirs in pairs)


def identity_of(checkout: Checkout) -> Identity:
    """Return what other machines know a checkout by. An origin that is a folder is given only as its hash."""
    origin = checkout.origin
    if os.path.isabs(origin) or origin.startswith(("/", "\\")):
        import hashlib  # It is slow to import, and such an origin is rare.

        origin = f"sha256:{hashlib.sha256(os.fsencode(origin)).hexdigest()}"
    return Identity(origin, checkout.root_commit)


def with_git_facts(checkout: Checkout, seconds: float, *, trust_root: bool = False) -> Checkout:
    """Return the checkout with its origin and root commit. Git is only asked if they may have changed.

    If git does not answer in time, what was known stays, and it is asked again on a later occasion. With
    `trust_root`, a new commit alone is no reason to ask again for a root commit that is known.
    """
    if not checkout.git_folder or (state := _repository_state(checkout.git_folder)) == checkout.read_at:
        return checkout
    if trust_root and checkout.root_commit and state.partition("|")[0] == checkout.read_at.partition("|")[0]:
        return checkout
    from engramory_desktop.store.git.running import git  # `subprocess` is slow to import.

    remote = git(checkout.path, "remote", "get-url", "origin", seconds=seconds)
    if remote is None:
        return checkout
    checkout = checkout._replace(origin=normalised_origin(os.fsdecode(remote.stdout), checkout.path))
    if os.path.exists(os.path.join(checkout.git_folder, "shallow")):  # Its oldest commit is not the real root.
        return checkout._replace(read_at=state)
    roots = git(checkout.path, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--", seconds=seconds)
    if roots is None:
        return checkout
    return checkout._replace(root_commit=roots.stdout.decode().strip(), read_at=state)


def _repository_state(git_folder: str) -> str:
    """Return a value that changes with the remote and the clone's depth, and after its `|` with every commit."""

    def state_of(*parts: str) -> str:
        if (found := stamp(os.path.join(git_folder, *parts))) is None:
            return "-"
        _device, _inode, size, times = found
        return f"{size}.{times}"

    return f"{state_of('config')} {state_of('shallow')}|{state_of('logs', 'HEAD')}"


def normalised_origin(url: str, checkout_path: str) -> str:
    """Spell a remote so that its HTTPS and SSH forms are equal: `host/owner/name`, with no credentials and no port."""
    url = url.strip()
    if not url:
        return ""
    found = _URL.match(url) or _SCP.fullmatch(url)
    if found and found["host"]:
        return f"{found['host']}/{found['path'].strip('/')}".lower().removesuffix(".git").rstrip("/")
    local = resolve(os.path.join(checkout_path, found["path"] if found else url))
    return os.path.normcase(local).removesuffix(".git").rstrip("/\\")


def is_same_path(one: str, other: str) -> bool:
    """Say whether two real paths are one, in any letter case that the file system takes as equal."""
    if one == other:
        return True
    return one.casefold() == other.casefold() and identity(one) == identity(other)


def _is_no_project(folder: str, home: str) -> bool:
    return os.path.dirname(folder) == folder or is_same_path(folder, resolve(home))


def _git_stamp(git_folder: str) -> str:
    try:
        return str(os.stat(os.path.join(git_folder, "description")).st_mtime_ns)
    except OSError:
        return ""
