"""Follows the system: its shortcut keys, reopening on macOS, and a restart after an upgrade."""
