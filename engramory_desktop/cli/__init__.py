"""The `engramory` command."""
