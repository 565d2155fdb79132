"""Reads, reviews, corrects and moves a store at the user's request."""
