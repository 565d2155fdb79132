"""The Review page, on which the window opens."""
