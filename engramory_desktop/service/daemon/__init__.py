"""What only the running app does: watching stores, background jobs and alerts."""
