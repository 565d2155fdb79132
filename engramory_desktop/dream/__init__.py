"""Records learned from what the human says: observing, consolidating and recalling them."""
