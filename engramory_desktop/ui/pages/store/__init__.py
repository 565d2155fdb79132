"""The page of one store, and its tabs."""
