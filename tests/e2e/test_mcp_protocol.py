"""The MCP server's own protocol code: judged by the official client, and given lines that no client should send."""

import asyncio
import contextlib
import json
import shutil
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts import memory_tools
from engramory_desktop.hosts.registry import WIRED_OPTIONS
from engramory_desktop.mcp_server import carrying, protocol, schemas, stdio
from tests.support.sandbox import ROOT, SCRIPTS

FACT = {"name": "茶", "description": "What they drink", "type": "user", "body": "Green 😀."}


def request(number, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode() + b"\n"


def tool_call(number, name, /, **arguments):
    return request(number, "tools/call", name=name, arguments=arguments)


@contextlib.contextmanager
def server(sandbox, command=(SCRIPTS / "engramory", "mcp")):
    """Yield a function that sends a line to a real server and returns its answer."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=sandbox.env, cwd=sandbox.project, **pipes) as process:

        def ask(line):
            process.stdin.write(line)
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        yield ask
    assert process.returncode == 0


def session(call_tool=lambda name, arguments: ("done", False)):
    sent = []
    return protocol.McpSession(lambda line: sent.append(json.loads(line)), call_tool, carrying.Carriers({})), sent


@pytest.mark.parametrize("version", [*protocol.HANDSHAKE_VERSIONS, *protocol.STATELESS_VERSIONS, "auto"])
def test_the_official_client_uses_the_tools_in_each_version(sandbox, monkeypatch, version):
    mode = version
    if version in protocol.HANDSHAKE_VERSIONS:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
        mode = "legacy"
    from mcp import Client, StdioServerParameters  # It takes a second, which every worker would pay.

    command = StdioServerParameters(command=str(SCRIPTS / "engramory"), args=["mcp"], env=sandbox.env, cwd=sandbox.home)

    async def use():
        async with Client(command, mode=mode, read_timeout_seconds=120) as client:
            assert client.protocol_version == (protocol.STATELESS_VERSIONS[-1] if version == "auto" else version)
            assert {tool.name for tool in (await client.list_tools()).tools} == {*memory_tools.TOOLS}
            assert not (await client.call_tool("memory_save", FACT)).is_error
            assert "Green 😀." in (await client.call_tool("memory_read", {"name": "茶"})).content[0].text
            assert (await client.call_tool("memory_read", {"name": "none"})).is_error

    asyncio.run(use())


def test_what_the_front_repeats_agrees_with_the_rest_of_the_app():
    assert {*stdio.OPTIONS} == {"--host", *WIRED_OPTIONS}
    assert ({*schemas.READ_ONLY}, carrying.TOOL) == ({*memory_tools.READING}, memory_tools.CARRIER)


def test_the_schemas_stay_short():
    sent = [
        {"name": f"mcp__engramory__{tool['name']}", "description": tool["description"], "schema": tool["inputSchema"]}
        for tool in schemas.listing()
    ]
    assert len(json.dumps(sent)) + len(schemas.INSTRUCTIONS) < 2300


@pytest.mark.parametrize("start", [["-m", "engramory_desktop.cli"], [SCRIPTS / "engramory"]], ids=["module", "script"])
@pytest.mark.skipif(sys.platform == "win32", reason="the script is a program there")
def test_listing_the_tools_loads_nothing_heavy(sandbox, start):
    command = [sys.executable, "-I", "-X", "importtime", *start, "mcp", "--host", "codex"]
    done = subprocess.run(command, input=request(1, "tools/list"), env=sandbox.env, capture_output=True)
    assert b"memory_save" in done.stdout
    assert [name for name in (b"typer", b"sqlite3", b"engramory_desktop.service") if name in done.stderr] == []


def test_bad_lines_get_errors_and_the_server_goes_on(sandbox):
    bad = {
        b"not json\n": -32700,
        b"\xff\xfe\n": -32700,
        b"[" * 100_000 + b"\n": -32700,
        b"[]\n": -32600,
        b'{"jsonrpc": "2.0", "id": {}, "method": "ping"}\n': -32600,
        b'"' + b"x" * stdio.LONGEST_LINE + b'"\n': -32600,
        request(1, "nothing"): -32601,
        request(1, "tools/call", name=3): -32602,
        request(1, "ping", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}): -32022,
    }
    with server(sandbox) as ask:
        assert [ask(line)["error"]["code"] for line in bad] == [*bad.values()]
        for line, says in [
            (tool_call(1, "nothing"), "Unknown tool"),
            (tool_call(1, carrying.TOOL, part="2", hook_event_name="UserPromptSubmit"), "Unknown tool"),
            (tool_call(1, "memory_read"), "name of memory_read is required"),
            (tool_call(1, "memory_read", name=3), "must be a string"),
            (tool_call(1, "memory_save", **FACT, scope="team"), '"global" or "repo"'),
        ]:
            result = ask(line)["result"]
            assert result["isError"] and says in result["content"][0]["text"]
        assert not ask(tool_call(1, "memory_save", **FACT, scope=None, date="null", more=1))["result"]["isError"]
        assert ask(request(1, "initialize", protocolVersion="1999"))["result"]["protocolVersion"] == "2025-11-25"
        assert ask(b"\r\n" + request("p", "ping").replace(b"\n", b"\r\n")) == {
            "jsonrpc": "2.0",
            "id": "p",
            "result": {},
        }


WORDS = st.sampled_from(["name", "arguments", "_meta", "requestId", "protocolVersion", "memory_read", "\ud800"])
VALUES = st.recursive(st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner))


@given(st.sampled_from(["initialize", "tools/call", "server/discover", "notifications/cancelled"]) | VALUES, VALUES)
def test_any_request_gets_exactly_one_answer(method, params):
    served, sent = session()
    served.receive(json.dumps({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}).encode())
    served.receive(json.dumps({"jsonrpc": "2.0", "id": 7, "method": method, "params": params}).encode())
    served.finish()
    assert [answer["id"] for answer in sent] == [7]


def test_a_ping_is_answered_during_a_call_and_a_cancelled_call_is_not():
    release = threading.Event()
    served, sent = session(lambda name, arguments: (str(release.wait(30)), False))
    served.receive(tool_call(1, "memory_context"))
    served.receive(tool_call(2, "memory_context"))
    served.receive(b'{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}')
    served.receive(request(3, "ping"))
    release.set()
    served.finish()
    assert [answer["id"] for answer in sent] == [3, 2]


def test_a_save_is_finished_when_the_client_hangs_up(sandbox):
    done = sandbox.run("engramory", "mcp", "--host=Other", stdin=tool_call(1, "memory_save", **FACT).decode())
    assert not json.loads(done.stdout)["result"]["isError"]
    assert len(list(sandbox.home.rglob("茶.md"))) == 1


def test_a_running_server_outlasts_an_upgrade_of_the_app(sandbox, service):
    package = sandbox.root / "copy" / "engramory_desktop"

    def install():
        shutil.copytree(ROOT / "engramory_desktop", package)
        shutil.copytree(ROOT / "resources", package / "resources")

    install()
    app = service.connections.installation()._replace(root=str(package.parent))
    with server(sandbox, app.tools_arguments("claude-code", bare=True)) as ask:
        assert ask(request(1, "tools/list"))["result"]["tools"]
        (package / "service/facade.py").write_text("")  # An upgrade that is half done.
        failed = ask(tool_call(2, "memory_save", **FACT))["result"]
        assert failed["isError"] and "restart the agent" in failed["content"][0]["text"]
        shutil.rmtree(package)
        install()
        # The new version's back needs a name that the loaded front's copy of the same module lacks.
        with (package / "relay.py").open("a") as relay, (package / "mcp_server/calls.py").open("a") as calls:
            relay.write("\nADDED = 1\n")
            calls.write("\nfrom engramory_desktop.relay import ADDED\n")
        assert not ask(tool_call(3, "memory_save", **FACT))["result"]["isError"]
