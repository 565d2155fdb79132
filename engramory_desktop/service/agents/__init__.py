"""Answers an agent's call: who is calling, the guard's check, the context, the memory tools, hooks and the socket."""
