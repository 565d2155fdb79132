"""Keeps this machine's stores the same as the sync repository."""
