"""Sync in the window: its setup, its part of Settings, and its items in Review."""
