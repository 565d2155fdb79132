"""Edits other programs' configuration files, in such a way that taking the app's part out again leaves no trace."""
