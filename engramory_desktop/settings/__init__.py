"""Reads and writes the settings file, applies the environment's overrides, and locates the app's own folders."""
