"""The parts of the window that stay the same on every page."""
