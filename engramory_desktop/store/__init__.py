"""Finds stores, and reads their indexes and notes."""
