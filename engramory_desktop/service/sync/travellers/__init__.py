"""What travels besides the notes of the global and the projects' stores."""
