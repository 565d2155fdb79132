"""Finds what is wrong with a store, and fixes it."""
