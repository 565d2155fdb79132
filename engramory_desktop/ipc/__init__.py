"""How other processes talk to the running app: over a Unix socket, or a named pipe on Windows."""
