"""Asks git about a store or a project."""
