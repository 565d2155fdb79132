"""Connecting and disconnecting agents, consent to sharing, and the state that the Agents page shows."""
