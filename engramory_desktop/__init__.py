"""Engramory Desktop. Every Python name is internal; docs/interface.md lists what other programs may rely on."""

__version__ = "0.2.0"
