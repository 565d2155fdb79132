"""The tray and the window. Nothing else imports Qt."""
