import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.audience.speakers import GUESTS, OWNERS, speaker_of
from engramory_desktop.hosts.registry import host_named

TYPED = {"kind": "user", "rpcId": "1", "clientTimeZone": "Asia/Shanghai"}


@pytest.mark.parametrize(
    ("host", "source", "why"),
    [
        ("dsh", {"kind": "plugin:x", "speaker": {"role": "none", "chat": "group"}}, None),
        ("dsh", {"speaker": {"role": "owner", "chat": "group"}}, "group"),
        ("dsh", {"speaker": {"role": "owner", "chat": "Private"}}, "group"),
        ("dsh", {"speaker": {"role": "owner", "chat": None}}, "group"),
        ("dsh", {"speaker": {"role": "owner", "chat": "private"}}, "owner"),
        ("codex", {"speaker": {"role": "owner"}}, "owner"),
        ("dsh", TYPED | {"speaker": {"role": "guest"}}, "guest"),
        ("dsh", {"kind": "schedule", "speaker": {"role": "guest"}}, "guest"),
        ("dsh", {"kind": "runtime-context", "sections": ["x" * 100_000]}, None),
        ("codex", {"kind": "runtime-context"}, "other"),
        ("dsh", TYPED, "typed"),
        ("dsh", TYPED | {"principal": {"kind": "owner"}}, "typed"),
        ("dsh", TYPED | {"principal": {"kind": "invitee"}}, "api"),
        ("dsh", TYPED | {"clientTimeZone": ""}, "api"),
        ("dsh", {"kind": "user", "rpcId": "1"}, "api"),
        ("codex", TYPED, "other"),
        ("dsh", {"kind": "user"}, "bare"),
        ("dsh", {"kind": "plugin:onebot"}, "other"),
        ("dsh", {"kind": "webhook"}, "other"),
        ("dsh", None, "other"),
        ("dsh", "owner", "odd"),
        ("dsh", {"kind": ["schedule"]}, "odd"),
        ("dsh", TYPED | {"speaker": "owner"}, "odd"),
        ("dsh", TYPED | {"speaker": {"role": "Owner"}}, "odd"),
    ],
)
def test_the_first_row_that_fits_decides(host, source, why):
    speaker = speaker_of(host_named(host), source)
    assert (speaker and speaker.why) == why


KEYS = st.sampled_from(["kind", "speaker", "role", "chat", "rpcId", "principal"])
ODD = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["user", "guest", "private", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(ODD)
def test_no_shape_is_the_owners_or_nobodys_without_saying_so(source):
    why = speaker_of(host_named("dsh"), source).why
    assert why not in OWNERS
    assert isinstance(source, dict | None) or why in GUESTS
