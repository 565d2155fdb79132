"""The window's pages. `table.py` lists those that have a button in the sidebar."""
