"""One call from an agent: who makes it, the guard's check, its context, the memory tools, the hook and the socket."""
