"""Compares versions of a store to find what changed and what was lost, and undoes or erases it."""
