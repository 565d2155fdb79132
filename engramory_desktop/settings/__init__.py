"""The settings file, the environment, and the app's own folders."""
