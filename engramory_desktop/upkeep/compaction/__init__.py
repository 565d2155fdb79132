"""Makes an index smaller without losing text."""
