"""What the user can do to a store, a project, a character or a leak, from the window and the tray."""
