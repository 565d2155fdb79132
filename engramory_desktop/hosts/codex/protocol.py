"""Describes how Codex calls the hook."""

from engramory_desktop.hosts.codex.tools import read_call
from engramory_desktop.hosts.hooks import Protocol, usual_moment

# The hook definitions that Connect writes lift Codex's own limit of 10,000 bytes.
PROTOCOL = Protocol(read_call, usual_moment, context_limit=1_000_000)
