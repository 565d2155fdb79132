"""Comparing versions of a store: what changed, what was lost, and how to undo or erase it."""
