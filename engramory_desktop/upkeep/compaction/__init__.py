"""Making an index smaller without losing text."""
