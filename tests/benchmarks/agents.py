"""What connecting costs an agent: the start of the MCP server, and a whole one-prompt run of Claude Code."""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import time

from engramory_desktop.service.facade import Service
from tests.benchmarks.timing import medians
from tests.support.hosts import run_claude
from tests.support.sandbox import Sandbox, make_store

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
OPENING = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def list_tools(command, env):
    """Start the server and return once it has listed its tools. Its exit is not timed."""
    server = subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    for message in OPENING:
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()
        reply = server.stdout.readline() if "id" in message else b""
    assert b"memory_save" in reply
    return server


def server_start(sandbox):
    """Time the command that most hosts are given. Claude Code's is a little faster."""
    command, servers = Service(sandbox.env).connections.installation().tools_arguments("codex"), []
    taken = medians(
        40,
        ours=lambda: servers.append(list_tools(command, sandbox.env)),
        empty=lambda: subprocess.run([sys.executable, "-I", "-S", "-c", ""], env=sandbox.env, check=True),
    )
    for server in servers:
        server.communicate()
    return taken


def processor_seconds(app):
    """Return the processor time of all children that have ended, plus that of the running app where Linux tells it."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    if sys.platform == "linux":
        with open(f"/proc/{app.pid}/stat") as file:
            user, system = file.read().rpartition(")")[2].split()[11:13]
        seconds += (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return seconds


def one_prompt(connected, rounds=15):
    """Return the median elapsed times and the median processor times, each as connected and then disconnected."""
    homes = [connected, Sandbox(connected.root / "disconnected")]
    elapsed, processor, chance = ([], []), ([], []), random.Random(0)
    make_store(connected.global_store, [f"fact-{number}" for number in range(30)])
    assert connected.run("engramory", "connect", "claude-code").returncode == 0
    with connected.running() as app:
        for home in homes:  # Claude Code sets itself up in its first run.
            run_claude(home.env, home.project)
        for _ in range(rounds):
            for at in chance.sample([0, 1], 2):
                used, start = processor_seconds(app), time.perf_counter()
                model = run_claude(homes[at].env, homes[at].project)
                elapsed[at].append((time.perf_counter() - start) * 1000)
                processor[at].append((processor_seconds(app) - used) * 1000)
                tools = [tool["name"] for tool in model.requests[0]["tools"]]
                has_ours = ["fact-29.md" in model.heard(0), "mcp__engramory__memory_save" in tools]
                assert has_ours == [homes[at] is connected] * 2
    return [*map(statistics.median, elapsed)], [*map(statistics.median, processor)]


def measure(sandbox):
    yield "MCP server, from its start to its list of tools", "empty `python -I -S`", 5, *server_start(sandbox)
    elapsed, processor = one_prompt(sandbox)
    yield "One-prompt `claude -p`, app running", "disconnected", 1.8, *elapsed
    yield "The same in processor time, the app's included", "disconnected", None, *processor
