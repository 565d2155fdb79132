"""Talking to a language model: its key, the request, and reading its reply."""
