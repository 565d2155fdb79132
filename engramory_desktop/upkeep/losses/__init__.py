"""Decides whether a run of changes lost memory."""
