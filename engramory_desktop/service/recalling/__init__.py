"""Finds the notes that an agent has not loaded and that bear on a message."""
