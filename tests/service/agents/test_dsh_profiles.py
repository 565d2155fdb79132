import json
import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.hosts.dsh.plugin_row import read_config, with_config
from engramory_desktop.messages import UserError
from engramory_desktop.service.facade import Service
from tests.support.sandbox import wait_for, write

MINE = """# mine
- id: other
  config: {x: !!js process.env.X}  # tagged

- id: engramory
  config:
    maxLines: 120  # small
    colour: blue
"""
SOCIAL = "- id: engramory\n  config:\n    companion: true\n    audience: social\n"


def profile(sandbox, name="web", text=MINE, bundle="dsh-engramory"):
    folder = sandbox.home / ".dsh/profiles" / name
    write(folder / "package.json", json.dumps({"dsh": {"profile": {"bundles": [bundle]}}}))
    return write(folder / "cordis.patch.yml", text)


def flip(sandbox, **values):
    """In a process of its own each time, as with hooks."""
    Service(sandbox.env).settings_file.update(values)
    return Service(sandbox.env).requests.resolver.settings()


def test_connecting_takes_over_the_values_as_its_preview_shows(sandbox):
    web, other = profile(sandbox), profile(sandbox, "plain", bundle="else")
    chat = profile(sandbox, "chat", SOCIAL + "    maxLines: 99\n    maxBytes: lots\n")
    broken = profile(sandbox, "broken", "- {")
    preview = sandbox.run("engramory", "connect", "dsh", "--dry-run").stdout
    assert all(part in preview for part in ("+maxLines = 120", "+    audience: social", "broken/cordis.patch.yml"))
    assert (web.read_text(), sandbox.settings.exists()) == (MINE, False)
    sandbox.run("engramory", "connect", "dsh")
    taken = {"companion": True, "audience": "social", "maxLines": 120}
    assert tomllib.loads(sandbox.settings.read_text()) == taken | {"linkedProfiles": ["web", "chat"]}
    assert web.read_text() == MINE + "    companion: true\n    audience: social\n"
    assert (read_config(chat.read_text()), other.read_text(), broken.read_text()) == (taken, MINE, "- {")
    sandbox.run("engramory", "disconnect", "dsh")
    assert "linkedProfiles" not in sandbox.settings.read_text()
    assert read_config(chat.read_text()) == taken


def test_flips_are_written_through_and_the_row_goes_once_empty(sandbox):
    file = profile(sandbox, text="# new\n[]\n")
    sandbox.run("engramory", "connect", "dsh")
    flip(sandbox, companion=True, audience="social")
    assert file.read_text() == "# new\n" + SOCIAL
    assert not flip(sandbox, companion=False, audience="private").social
    assert file.read_text() == "# new\n[]\n"


def test_the_app_follows_into_social_mode_and_never_out_of_it(sandbox):
    file = profile(sandbox, text="[]")
    sandbox.run("engramory", "connect", "dsh")
    half = write(file, SOCIAL.replace("social", "private")).read_text()
    assert (flip(sandbox).companion, file.read_text()) == (False, half)
    write(file, SOCIAL)
    assert flip(sandbox).social
    with sandbox.running():
        write(file, "[]\n")
        wait_for(lambda: file.read_text() == SOCIAL)
    assert flip(sandbox).social


def test_a_file_that_is_broken_or_changed_meanwhile_is_left_alone(sandbox, service):
    file = profile(sandbox)
    plan = service.connections.plan("dsh", connects=True)
    write(file, MINE.replace("120", "130"))
    with pytest.raises(UserError, match="changed meanwhile"):
        service.connections.carry_out(plan)
    sandbox.run("engramory", "connect", "dsh")
    for text in ("- id: engramory\n\t{", "- id: engramory\n  config: !!js mine()\n"):
        write(file, text)
        flip(sandbox, companion=True)
        assert file.read_text() == text
        assert "line " in str(service.connections.agents().link_problems[0])


FILES = [
    MINE,
    MINE + "# last\n- id: after\n  disabled: true",
    "# a\n[]  # b\n",
    "  - config:  # a\n      # b\n      companion: false # c\n    id: engramory # d\n  # e\n",
    "- id: engramory  # a\n  disabled: false\n",
    "- id: engramory\n  config:  # a\n",
    "- id: engramory\n  config: {colour: red}\n- id: engramory\n  config:\n    maxLines: 5  # a\n",
    "# a\n- {id: engramory, config: {maxLines: 5, colour: !!js x}}\n",
    "- insert:\n    - id: engramory\n      name: dsh-engramory  # a\n",
]
VALUES = st.fixed_dictionaries(
    {"companion": st.sampled_from([None, True]), "maxLines": st.none() | st.integers(1, 300)},
    optional={"audience": st.sampled_from([None, "social"])},
)


@given(st.sampled_from(FILES), st.sampled_from(["\n", "\r\n"]), st.lists(VALUES, min_size=1, max_size=3))
def test_any_run_of_flips_keeps_other_keys_comments_and_tags(start, ending, flips):
    text = start.replace("\n", ending)
    expected = {key: str(value) for key, value in read_config(text).items()}
    for values in flips:
        text = with_config(text, values)
        expected = {key: str(value) for key, value in (expected | values).items() if value is not None}
        assert {key: str(value) for key, value in read_config(text).items()} == expected
    kept = r"# \w+|!!js \w|insert|id: (?:other|after)"
    assert sorted(re.findall(kept, text)) == sorted(re.findall(kept, start))
    assert text.count("\r\n") == (text.count("\n") if ending == "\r\n" else 0)
