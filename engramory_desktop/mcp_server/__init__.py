"""The MCP server that gives an agent the memory tools. It works whether or not the app is running.

Every agent starts this server and waits for its list of tools, though most conversations never call one. So it has
two halves. The front (`stdio`, `protocol`, `schemas` and `carrying`) starts at once, and imports almost nothing.
The back (`calls`) opens the service, and is imported by the first call of a tool.

Hours can pass in between, in which the app may be upgraded or deleted. The front of one release therefore has to work
with the back of any later one. They meet in the single function `calls.open_tools` and exchange only plain values.
"""
