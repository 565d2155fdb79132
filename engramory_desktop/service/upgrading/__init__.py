"""Keeps memory safe between an upgrade and the restart that follows it.

An upgrade replaces the app's files while the app and the agents' MCP servers still run the earlier code. Hooks and
commands start anew each time, so they run the new code at once.

- `installed_code` lets the running app notice that its files were replaced.
- `running_app` lets any other process find out that the running app is outdated.
- An outdated app hangs up on a hook, which then decides by itself. `stand_in` does the rest of what that app cannot.
- `first_mcp_server` steers an MCP server of version 0.1.0, which knows nothing of projects, to the right store.

A process of version 0.1.0 also imports some modules and reads some resources only when it first needs them, and then
gets today's files. `tests/e2e/test_upgrade.py` runs that version, and fails if one of them no longer works for it.
"""
