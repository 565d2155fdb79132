"""The special parts of a store: attachments, sub-indexes, retired notes, and the links between notes."""
