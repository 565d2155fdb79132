"""Reads and replaces files safely, even where a path leads to a link, a pipe, a huge file or a drive that hangs."""
