"""The local socket: a Unix socket, or a named pipe on Windows."""
