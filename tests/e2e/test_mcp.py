"""The real server, through the SDK's own client."""

import asyncio
import contextlib
import json

import pytest

from tests.support import quick
from tests.support.sandbox import SCRIPTS, make_store

FACT = {"name": "time zone", "description": "Where they live", "type": "user", "body": "Lisbon."}


def client(sandbox, *options):
    from mcp import Client, StdioServerParameters  # It takes a second, which every worker would pay.

    server = StdioServerParameters(
        command=str(SCRIPTS / "engramory"), args=["mcp", *options], env=sandbox.env, cwd=sandbox.project
    )
    return Client(server, read_timeout_seconds=120)


async def call(session, tool, **arguments):
    result = await session.call_tool(f"memory_{tool}", arguments)
    return result.is_error, result.content[0].text


def announce(sandbox, session, tool, cwd, **arguments):
    payload = {
        "tool_name": f"mcp__engramory__memory_{tool}",
        "tool_input": arguments,
        "session_id": session,
        "cwd": str(cwd),
    }
    return sandbox.run("engramory-hook", "claude-code", stdin=json.dumps(payload)).stdout


def test_all_six_tools_work_with_no_app(sandbox):
    async def use():
        async with client(sandbox) as session:
            tools = (await session.list_tools()).tools
            assert {tool.name.removeprefix("memory_"): tool.annotations.read_only_hint for tool in tools} == {
                **dict.fromkeys(("context", "search", "read"), True),
                **dict.fromkeys(("save", "forget", "compact"), False),
            }
            assert json.loads((await call(session, "save", **FACT))[1])["indexed"]
            assert "(time-zone.md)" in (await call(session, "context"))[1]
            assert "time-zone.md" in (await call(session, "search", query="lisbon"))[1]
            assert "Lisbon." in (await call(session, "read", name="time zone"))[1]
            assert json.loads((await call(session, "compact"))[1])["steps"] == []
            failed, why = await call(session, "save", **FACT | {"body": "x" * 70_000})
            assert failed and "65536" in why
            assert not (await call(session, "forget", name="time zone"))[0]
            assert (await call(session, "read", name="time zone"))[0]

    asyncio.run(use())


def test_an_announcement_gives_the_directory_and_in_social_mode_the_right_to_one_call(sandbox):
    elsewhere = make_store(sandbox.home / "elsewhere" / ".engramory-memory", ["a"]).parent
    sandbox.configure(companion=True, audience="social", ownerHosts=["claude-code"])
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "own", "prompt": "Hi"}
    sandbox.run("engramory-hook", "claude-code", stdin=json.dumps(prompt))

    async def use():
        async with client(sandbox, "--host", "claude-code") as session:
            assert announce(sandbox, "own", "read", elsewhere, name="a") == ""
            refused = [await call(session, "read", name="b"), await call(session, "context")]
            assert "About a" in (await call(session, "read", name="a"))[1]
            refused.append(await call(session, "read", name="a"))
            announce(sandbox, "own", "read", elsewhere, name="a")
            assert "block" in announce(sandbox, "guest", "read", elsewhere, name="a")
            refused.append(await call(session, "read", name="a"))
            assert all(failed and "closed" in why and str(sandbox.home) not in why for failed, why in refused)

    asyncio.run(use())


@pytest.mark.parametrize("running", [True, False], ids=["app running", "app stopped"])
def test_eight_processes_save_into_one_store_at_once(sandbox, running):
    saves = quick.rounds(6, 2)

    async def agent(number, barrier):
        async with client(sandbox) as session:
            await barrier.wait()
            for at in range(saves):
                failed, why = await call(session, "save", **FACT | {"name": f"fact {number} {at}"})
                assert not failed, why

    async def all_at_once():
        barrier = asyncio.Barrier(8)
        await asyncio.gather(*(agent(number, barrier) for number in range(8)))

    with sandbox.running() if running else contextlib.nullcontext():
        asyncio.run(all_at_once())
    (store,) = sandbox.status()["stores"]
    assert [note["visible"] for note in store["notes"]] == [True] * 8 * saves
    assert json.loads(sandbox.run("engramory", "doctor", store["path"], "--json").stdout) == {"findings": []}


def test_the_rules_for_saving_are_the_same_over_mcp_and_on_the_socket(sandbox):
    moment = FACT | {"name": "dinner", "type": "moment"}
    secret = FACT | {"body": "postgres://app:" + "k3J9xQ2m" + "@db.internal/shop"}

    async def use():
        async with client(sandbox) as session:
            await call(session, "save", **moment, date="2026-03-05")
            assert json.loads((await call(session, "save", **moment, date="2026-03-05"))[1])["replaced"] is True
            failed, why = await call(session, "save", **secret)
            assert failed
            assert "k3J9" not in why

    asyncio.run(use())
    with sandbox.running():
        replies = [sandbox.call("notes.save", host="dsh", **moment, date="2026-04-01") for _ in range(2)]
    assert [(reply["file"], reply.get("replaced")) for reply in replies] == [
        ("dinner-2026-04-01.md", None),
        ("dinner-2026-04-01.md", True),
    ]
