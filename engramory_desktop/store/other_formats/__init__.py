"""Reads memory that is not an index with notes: an agent's own format, and instruction files."""
