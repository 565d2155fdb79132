"""Fits the app into each operating system's desktop: its menu, login, notifications and default programs."""
