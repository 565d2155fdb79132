"""Dream learns short records from what the user says, merges those that repeat each other, and recalls them."""
