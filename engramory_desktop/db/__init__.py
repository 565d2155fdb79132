"""The SQLite databases, which keep what the markdown files cannot hold."""
