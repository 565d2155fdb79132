"""Finding stores, and reading an index and its notes."""
