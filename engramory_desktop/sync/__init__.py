"""The repository through which machines share memory: its format, the app's clone of it, and how files are merged."""
