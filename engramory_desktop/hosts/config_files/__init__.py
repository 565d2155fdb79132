"""Editing other programs' files so that taking our part out again leaves no trace."""
