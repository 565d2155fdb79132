"""Looks after a store: its history, its health, and keeping its index within the cap."""
