"""Records every change to a store, and notices and undoes losses."""
