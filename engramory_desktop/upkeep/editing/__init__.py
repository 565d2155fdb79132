"""Saves, moves and removes a note together with its pointer."""
