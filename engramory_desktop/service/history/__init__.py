"""Recording every change to a store, and noticing and undoing losses."""
