"""Widgets that the window, its pages and its dialogs are built from."""
