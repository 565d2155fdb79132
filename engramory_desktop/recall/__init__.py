"""What an agent is given of its memory."""
