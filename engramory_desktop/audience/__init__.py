"""What a guest's conversation is refused."""
