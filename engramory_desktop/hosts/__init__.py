"""One folder for each agent host."""
