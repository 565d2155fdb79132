"""Decides which Windows network shares the app may open."""

import sys

_known_shares: set[str] = set()


def is_network(path: str) -> bool:
    """Say whether a path is spelt as one on a Windows network share."""
    if sys.platform == "win32":
        path = path.replace("/", "\\")
    is_long_local = path.startswith(("\\\\?\\", "\\\\.\\")) and path[5:6] == ":"
    return path.startswith("\\\\") and not is_long_local


def allow_share(path: str) -> None:
    """Let this process open the share that a path is on, because the user named the path or an agent works in it."""
    if sys.platform == "win32" and is_network(path):
        _known_shares.add(_share_of(path))


def is_unknown_share(path: str) -> bool:
    """Say whether a path is on a network share that must not be opened.

    Looking such a path up makes Windows log in to its server. A note, a cloned repository or a tool call can name any
    server, so a share is opened only after `allow_share`.
    """
    return is_network(path) and _share_of(path) not in _known_shares


def _share_of(path: str) -> str:
    """Return the server and the share, spelt in one way."""
    parts = path.lower().replace("\\", "/").split("/")
    return "/".join(parts[4:6] if parts[2:4] == ["?", "unc"] else parts[2:4])
