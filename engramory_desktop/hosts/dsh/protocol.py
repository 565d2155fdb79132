"""Describes how dsh calls the hook."""

from engramory_desktop.hosts.dsh.tools import read_call
from engramory_desktop.hosts.hooks import Protocol, usual_moment

PROTOCOL = Protocol(read_call, usual_moment, context_limit=10_000)
