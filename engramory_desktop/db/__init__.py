"""SQLite, for what the markdown files cannot hold."""
