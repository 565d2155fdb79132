"""The tray icon and the window. This is the only package that imports Qt."""
