"""Who wrote, whose conversation it is, and what a guest is refused."""
