import contextlib
import json
import sqlite3
import tempfile

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engramory_desktop.db import database
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.hook import answer_hook
from engramory_desktop.service.agents.socket_methods import public_methods
from engramory_desktop.service.dream.socket_methods import dream_methods
from engramory_desktop.service.facade import Service
from engramory_desktop.service.tools.note_methods import note_methods
from tests.audience.test_speakers import TYPED
from tests.support import quick
from tests.support.sandbox import Sandbox, make_store, write

GUEST, BARE = {"kind": "plugin:onebot", "speaker": {"role": "guest"}}, {"kind": "user"}


class App:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        make_store(sandbox.global_store, ["secret"])
        write(sandbox.global_store / "plan.md", "---\nname: secret plan\ntype: upcoming\ndate: 2020-01-01\n---\n")
        self.configure()
        self.restart()

    def configure(self, **more):
        self.sandbox.configure(**{"companion": True, "audience": "social", **more})

    def restart(self):
        self.service = Service(self.sandbox.env)

    def ask(self, method, session, host="dsh", **params):
        caller = {"host": host, "cwd": str(self.sandbox.project), "sessionId": session}
        return public_methods(self.service.requests)[method](caller | params)

    def say(self, session, *sources, **params):
        return [self.ask("session.message", session, text="", source=one, **params)["audience"] for one in sources]

    def is_open(self, session, **params):
        read = {"tool": "read", "arguments": {"file_path": str(self.sandbox.global_store / "secret.md")}}
        context, verdict = (
            self.ask("context.get", session, **params),
            self.ask("guard.check", session, **read, **params),
        )
        told = json.dumps([context, verdict, self.ask("skill.get", session, **params)])
        is_open = verdict["decision"] == "allow"
        assert [word in told for word in ("secret.md", "secret plan", str(self.sandbox.home))] == [is_open] * 3
        return is_open

    def hook(self, event, session="s", role=None, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": session, **fields}).encode()
        env = [f"ENGRAMORY_SPEAKER={role}"] if role else []
        return answer_hook(self.service.requests, ["codex", "1", str(self.sandbox.project), *env], payload).decode()


@pytest.fixture
def app(sandbox):
    return App(sandbox)


def test_a_guest_closes_it_for_good_and_is_recorded_in_any_mode(app):
    assert not any(map(app.is_open, (None, "unknown")))
    assert app.say("a", {"kind": "schedule"}, TYPED, {"kind": "goal"}) == ["guest", "owner", "owner"]
    assert app.is_open("a")
    app.configure(audience="private")
    assert app.say("a", GUEST) == ["owner"]
    app.configure()
    app.restart()
    app.ask("session.open", "a", history=[{"seq": 0, "source": TYPED}])
    assert app.say("a", TYPED) == ["guest"]
    assert not app.is_open("a")


def test_a_subagent_follows_its_parent_unless_a_guest_addressed_it(app):
    app.say("parent", TYPED)
    for child, parent in (("one", "parent"), ("two", "parent"), ("deep", "one"), ("lost", "nobody"), ("loop", "loop")):
        app.ask("session.open", child, parent=parent)
        app.say(child, BARE)
    app.ask("session.open", "one", parent="parent", history=[{"seq": 0, "source": BARE}])
    app.say("two", BARE)
    assert [app.is_open(name) for name in ("one", "deep", "two", "lost", "loop")] == [True, True, False, False, False]
    app.say("parent", GUEST)
    assert app.say("deep", TYPED) == ["guest"]


def test_a_fork_has_its_origins_past_but_not_its_future(app):
    app.say("origin", TYPED)
    app.ask("session.open", "early", forkOf="origin")
    app.say("origin", GUEST)
    for name in ("early", "late"):
        app.ask("session.open", name, forkOf="origin")
    app.ask("session.open", "old", forkOf="unknown", history=[{"source": BARE}, {"source": TYPED}])
    assert [app.say(name, TYPED) for name in ("early", "late", "old")] == [["owner"], ["guest"], ["guest"]]


@pytest.mark.parametrize("params", [{"history": 5}, {"history": [5]}, {"parent": 5}, {"forkOf": ""}])
def test_a_past_that_cannot_be_read_is_a_guests(app, params):
    app.ask("session.open", "a", **params)
    assert app.say("a", TYPED) == ["guest"]


def test_the_mark_and_owner_hosts_count_when_judging_and_never_against_a_stamp(app):
    app.say("qq", BARE)
    app.say("mine", None, host="other")
    app.configure(ownerHosts=["dsh", "other"])
    assert [app.is_open("qq"), app.is_open("mine", host="other")] == [False, True]
    app.service.audiences.mark_only_owner("qq", True)
    assert app.is_open("qq")
    app.say("qq", {"speaker": {"role": "owner", "chat": "group"}})
    app.say("mine", GUEST, host="other")
    assert [app.is_open("qq"), app.is_open("mine", host="other")] == [False, False]
    reasons = [str(one.standing.reason) for one in app.service.connections.agents().conversations]
    assert reasons[0] == "A guest's message came from plugin:onebot."
    assert "group chat" in reasons[1]


def test_a_hook_passes_on_the_speaker_of_its_environment(app):
    assert app.hook("SessionStart", role="owner", source="startup") == ""
    assert "secret" in app.hook("UserPromptSubmit", role="owner")
    assert app.hook("UserPromptSubmit", role="none") == ""
    view = {"tool_name": "view_image", "tool_input": {"path": str(app.sandbox.global_store / "a.png")}}
    assert ["block" in app.hook("PreToolUse", role=role, **view) for role in ("owner", "guest")] == [False, True]
    assert "Memory is closed" in app.hook("UserPromptSubmit", role="guest")
    assert "secret" not in app.hook("SessionStart", role="owner", source="compact") + app.hook("UserPromptSubmit")
    assert app.say("headless", BARE, env={"ENGRAMORY_SPEAKER": "owner"}) == ["owner"]
    assert app.say("bridged", {"kind": "plugin:x"}, env={"ENGRAMORY_SPEAKER": "owner"}) == ["guest"]


def test_a_conversation_from_before_connecting_needs_its_host_trusted(app):
    heard = app.hook("SessionStart", role="owner", source="resume") + app.hook("UserPromptSubmit", role="owner")
    assert "secret" not in heard
    app.configure(ownerHosts=["codex"])
    assert "Memory is open in this conversation from now on" in app.hook("UserPromptSubmit")


def test_a_message_that_could_not_be_recorded_closes_its_conversation(app, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    for name in ("a", "b"):
        app.say(name, TYPED)
    with contextlib.closing(sqlite3.connect(app.sandbox.app / "agents.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert app.say("a", GUEST) == ["guest"]
        assert not app.is_open("b")
    app.restart()
    app.service.audiences.mark_only_owner("a", True)
    app.ask("session.open", "fork", forkOf="a")
    assert [app.is_open(name) for name in ("a", "fork", "b")] == [False, False, True]


STEPS = st.tuples(
    st.sampled_from(["owner", "owner", "guest", "bare", "notice", "fork", "subagent", "reopen", "restart", "flip"]),
    st.integers(0, 20),
)


@settings(max_examples=40)
@given(st.lists(STEPS, max_size=14))
def test_from_a_guests_first_message_on_nothing_of_the_store_is_given(steps):
    with tempfile.TemporaryDirectory(dir=quick.scratch_folder()) as root:
        box = Sandbox(root)
        box.env["DSH_HOME"] = str(box.global_store.parent)
        app, social = App(box), True
        wrote, parents = {"0": set()}, {}

        def is_owners(name):
            tainted = bool(wrote[name] & {"guest", "bare"})
            return not tainted and (is_owners(parents[name]) if name in parents else "owner" in wrote[name])

        for step, pick in steps:
            name, new = str(pick % len(wrote)), str(len(wrote))
            if step == "restart":
                app.restart()
            elif step == "flip":
                social = not social
                app.configure(companion=social)
            elif step == "reopen":
                app.ask("session.open", name)
            elif step == "fork":
                app.ask("session.open", new, forkOf=name)
                wrote[new], origin = set(wrote[name]), parents.get(name)
                if origin:  # What it inherits holds what its origin's parent had seen.
                    parents[new] = origin
            elif step == "subagent":
                app.ask("session.open", new, parent=name)
                app.say(new, BARE)
                wrote[new], parents[new] = set(), name
            else:
                app.say(name, {"owner": TYPED, "guest": GUEST, "bare": BARE, "notice": {"kind": "goal"}}[step])
                wrote[name].add(step)
            if social:
                assert {name: app.is_open(name) for name in wrote} == {name: is_owners(name) for name in wrote}


class Household:
    """A social character, a private one and a coding profile, each with a note and a record that only it may see."""

    WORDS = {"snow": "icicle", "fish": "minnow", "work": "compiler"}  # noqa: RUF012

    def __init__(self, sandbox):
        self.sandbox = sandbox
        sandbox.env["DSH_HOME"] = str(sandbox.global_store.parent)
        self.stores = {"snow": sandbox.home / "hill", "fish": sandbox.home / "pond", "work": sandbox.global_store}
        self.configure(top_level_social=False)
        self.restart()
        for profile, word in self.WORDS.items():
            make_store(self.stores[profile], [f"{word}-note"])
            self.ask("session.open", profile, profile=profile)
            self.ask("session.message", profile, source=TYPED)
            self.ask(
                "records.create", profile, kind="preference", title="Likes tea", content=f"Likes tea: {word}-record"
            )

    def configure(self, top_level_social):
        switches = 'companion = true\naudience = "social"\n' if top_level_social else ""
        tables = [
            f"[characters.{name}]\nstore = '{self.stores[name]}'\naudience = '{audience}'\nprofiles = ['{name}']\n"
            for name, audience in (("snow", "social"), ("fish", "private"))
        ]
        write(self.sandbox.settings, switches + "".join(tables))

    def restart(self):
        self.service = service = Service(self.sandbox.env)
        self.methods = public_methods(service.requests) | note_methods(service.notes)
        self.methods |= dream_methods(service.requests.resolver, service.dreaming)

    def ask(self, method, session, **params):
        return self.methods[method]({"host": "dsh", "cwd": str(self.sandbox.project), "sessionId": session, **params})

    def told(self, session):
        """Return all that a conversation can get by any method."""
        requests = [
            ("context.get", {"text": "Which tea do I like?"}),
            ("skill.get", {}),
            ("status", {}),
            ("records.list", {}),
            ("records.list", {"global": True}),
            ("records.recall", {"query": "tea"}),
            ("notes.search", {"query": "note"}),
            *(("notes.read", {"name": f"{word}-note"}) for word in self.WORDS.values()),
        ]
        replies = []
        for method, params in requests:
            with contextlib.suppress(Refusal):
                replies.append(self.ask(method, session, **params))
        with contextlib.suppress(Refusal):
            replies.append(self.service.notes.context(Caller("dsh", str(self.sandbox.project), {}, session)))
        return json.dumps(replies, default=str)

    def reachable(self, session):
        """Return the profiles whose index the guard lets a conversation read, or quotes in its advice."""
        found = set()
        for profile, store in self.stores.items():
            path = {"file_path": str(store / "MEMORY.md")}
            read = self.ask("guard.check", session, tool="read", arguments=path)
            overfill = self.ask("guard.check", session, tool="write", arguments=path | {"content": "x\n" * 300})
            if read["decision"] == "allow" or self.WORDS[profile] in overfill["reason"]:
                found.add(profile)
        return found


SOURCES = {"owner": TYPED, "guest": GUEST, "bare": BARE, "bridged": {"kind": "plugin:onebot"}}
HOUSEHOLD_STEPS = st.tuples(
    st.sampled_from([*SOURCES, "fork", "subagent", "group", "mark", "restart", "flip"]),
    st.integers(0, 20),
    st.sampled_from(list(Household.WORDS)),
)


@settings(max_examples=15, phases=[Phase.generate])  # Shrinking a failure would take minutes.
@given(st.lists(HOUSEHOLD_STEPS, min_size=4, max_size=12))
def test_no_guest_gets_a_word_of_any_store_or_record_and_no_character_a_word_of_anothers(steps):
    with tempfile.TemporaryDirectory(dir=quick.scratch_folder()) as root:
        home, top_level_social = Household(Sandbox(root)), False
        profiles = {name: name for name in home.WORDS}  # By conversation.
        wrote = {name: {"owner"} for name in profiles}
        parents, marked, groups = {}, set(), set()

        def is_open(name):
            is_social = profiles[name] == "snow" or (profiles[name] == "work" and top_level_social)
            unstamped = {"bridged", "bare"} if is_social else {"bridged"}
            if name in groups or "guest" in wrote[name] or (wrote[name] & unstamped and name not in marked):
                return False
            return is_open(parents[name]) if name in parents else True

        def check(name):
            told, own = home.told(name), profiles[name]
            seen = {f"{word}-{kind}" for word in home.WORDS.values() for kind in ("note", "record")}
            seen = {word for word in seen if word in told}
            if is_open(name):
                assert seen == {f"{home.WORDS[own]}-note", f"{home.WORDS[own]}-record"}
                assert own == "work" or home.reachable(name) - {"work"} == {own}
            else:
                assert (seen, home.reachable(name), str(home.sandbox.home) in told) == (set(), set(), False)

        for step, pick, other_profile in steps:
            name, new = list(profiles)[pick % len(profiles)], str(len(profiles))
            if step == "restart":
                home.restart()
            elif step == "flip":
                top_level_social = not top_level_social
                home.configure(top_level_social)
            elif step == "group":
                groups ^= {name}
                home.service.audiences.mark_group(name, name in groups)
            elif step == "mark":
                marked ^= {name}
                home.service.audiences.mark_only_owner(name, name in marked)
            elif step in ("fork", "subagent"):
                # It stays with its character, even if it runs in another's profile.
                profile = "work" if profiles[name] == "work" else other_profile
                home.ask("session.open", new, profile=profile, **{"forkOf" if step == "fork" else "parent": name})
                profiles[new], wrote[new] = profiles[name], set(wrote[name] if step == "fork" else ())
                if step == "subagent":
                    home.ask("session.message", new, source=BARE)
                if parent := (name if step == "subagent" else parents.get(name)):
                    parents[new] = parent
                if step == "fork" and name in groups:
                    groups.add(new)
                name = new
            else:
                home.ask("session.message", name, source=SOURCES[step])
                wrote[name].add(step)
            check(name)
        for name in profiles:
            check(name)
        listed = home.service.audiences.page().conversations
        assert {one.session.id: one.is_open for one in listed} == {
            name: is_open(name) for name in profiles if name not in parents
        }
