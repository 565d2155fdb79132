"""The smaller tables and queries of `history.db`."""
