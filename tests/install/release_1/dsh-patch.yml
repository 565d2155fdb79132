- insert:
    - id: engramory-bridge
      name: "file://@ROOT@/resources/dsh-bridge.mjs"
      config: {"socket": "@APP@/guard.sock", "command": ["@SCRIPTS@/python", "-I", "-S", "-c", "import sys;sys.path.append(sys.argv.pop(1));import engramory_desktop.relay as r;r.run()", "@ROOT@", "dsh", "--config", "@APP@", "--data", "@APP@", "--logs", "@APP@/logs", "--socket", "@APP@/guard.sock", "--ask-app", "no"]}
- insert:
    - id: engramory-tools
      name: "@deepseek-ai/dsh-mcp-client"
      config: {"transport": "stdio", "serverName": "engramory", "command": "@SCRIPTS@/python", "args": ["-I", "-m", "engramory_desktop.cli", "mcp", "--host", "dsh", "--config", "@APP@", "--data", "@APP@", "--logs", "@APP@/logs", "--socket", "@APP@/guard.sock"]}
