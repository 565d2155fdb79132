"""Saving, moving and removing one note together with its pointer."""
