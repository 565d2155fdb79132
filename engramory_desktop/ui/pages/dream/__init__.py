"""The Dream page and its parts."""
