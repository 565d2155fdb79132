"""Projects and their stores: which stores there are, and which of them a conversation uses."""
