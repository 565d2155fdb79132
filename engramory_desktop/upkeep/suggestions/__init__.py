"""Suggests how memory could be tidier, with no model. Nothing here is a fault, and nothing here writes."""
