"""OpenClaw, whose memory the app watches. It cannot be connected."""
