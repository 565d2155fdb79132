"""Decides who wrote a message, whether a conversation is the owner's or a guest's, and what a guest is refused."""
