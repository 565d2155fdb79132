"""Our parsers, each with the pieces that its input is made of and what must hold of any result."""

import io
import json
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.hosts.codex import patch
from engramory_desktop.ipc.server import Server
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.pointers import find_pointers

HELLO = '{"jsonrpc": "2.0", "id": 7, "method": "hello"}'
_ODD = ("\n", "\n", "\r\n", "\r", " ", "    ", "\t", "\0", "\ufeff", "\u2028", "\x1c", "\x85", "\xa0", "İ", "名", "a")


class Target(NamedTuple):
    check: Callable[[str], None]
    pieces: tuple[str, ...]
    frames: tuple[tuple[str, str], ...]  # What stands before and after the pieces.


def frontmatter(text):
    values, problem = read_fields(text)
    assert not (values and problem)
    assert all(key == key.lower() and isinstance(value, str) for key, value in values.items())
    json.dumps(values, ensure_ascii=False).encode()
    assert len(body_of(text)) <= len(text)


def pointers(text):
    last = text.count("\n") + 1
    for pointer in find_pointers(text):
        assert 1 <= pointer.line <= last
        assert pointer.target and "\0" not in pointer.target
        file = pointer.file_in("/store")
        assert file is None or not (file.startswith("/") or ".." in file.split("/"))


def apply_patch(text):
    named = patch.named_paths(text)
    for operation in patch.parse(text) or ():
        assert operation.path.strip() in map(str.strip, named[:50]) or len(named) > 50
        for file in ("", "a", "a\n\n a \r\nb\rc\n", "a\n" * (len(text) // 8) if len(named) == 1 else "\n"):
            try:
                result = patch.apply(operation.chunks, file, patch.Budget())
            except patch.TooCostly:
                continue
            assert result is None or len(result) <= len(file) + 2 * len(text)


class _Peer(io.RawIOBase):
    """A client that has said all it has to say, in uneven pieces."""

    def __init__(self, data):
        self._said, self.heard = io.BytesIO(data), bytearray()

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._said.readinto(memoryview(buffer)[: 1 + self._said.tell() % 4099])

    def write(self, data):
        self.heard += data
        return len(data)

    def fileno(self):
        return 2**20  # None that is open, so it counts as having hung up, and no hook call is carried out.


class _Unconnected(Server):
    def _add_thread(self):
        pass


def framing(text):
    data = text.encode().replace("¤".encode(), b"\xff")
    peer = _Peer(data + b"\n" + HELLO.encode() + b"\n")
    _Unconnected(None, {"hello": lambda _: "hi"}, None)._converse(io.BufferedReader(peer), peer)
    replies = [json.loads(line, parse_constant=_no_json) for line in peer.heard.splitlines()]
    assert len(replies) <= data.count(b"\n") + 2
    assert b"HOOK " in data or replies[-1] == {"jsonrpc": "2.0", "id": 7, "result": "hi"}


def _no_json(word):
    raise AssertionError(f"{word} is not JSON")


def _pieces(text):
    return (*text.split("¦"), *_ODD)


TARGETS = {
    "frontmatter": Target(
        frontmatter,
        _pieces(
            "---¦---\n¦-¦name: ¦description:¦metadata:\n¦content: ¦handler: ¦  type: ¦:¦|¦>-"
            "¦\"¦'¦''¦\\¦\\ud800¦\\u0000¦#"
        ),
        (
            ("", ""),
            ("---\n", "\n---\nBody"),
            ('---\nname: "', '"\n---\n'),
            ("---\nmetadata:\n ", "\n---"),
            ("\n---", ""),
        ),
    ),
    "pointers": Target(
        pointers,
        _pieces(
            "[¦]¦(¦)¦[[¦]]¦![¦](¦[a](a.md)¦[[a]]¦a b.md¦.md¦../¦/store/¦~/¦%00¦%2e¦[a]: a.md\n¦[a]¦[a]: ¦<¦>"
            "¦<!--¦-->¦<a ¦"
            "<div>¦<?¦<![CDATA[¦<!A¦`¦``¦```¦*¦_¦- ¦1. ¦> ¦# ¦|¦|-¦|-|\n¦\\¦&¦&#¦&amp;¦\"¦'¦=¦#¦http://"
        ),
        (("", ""), ("- ", "[a](a.md)"), ("[a](", ".md)"), ("<div>\n", ""), ("a|b\n-|-\n", ""), ("# ", "\n[[a]]")),
    ),
    "apply_patch": Target(
        apply_patch,
        _pieces(
            "*** Add File: a\n¦*** Delete File: b\n¦*** Update File: c\n¦*** Move to: d\n¦*** End of File\n"
            "¦*** End Patch\n¦*** Environment ID:¦@@\n¦@@ a\n¦@@¦+a\n¦-a\n¦ a\n¦- a \n¦+\n¦-\n¦ \n¦+¦-¦—"
        ),
        (
            ("*** Begin Patch\n", "*** End Patch"),
            ("*** Begin Patch\n*** Update File: a\n", "\n*** End Patch\n"),
            ("<<EOF\n*** Begin Patch\n*** Update File: a\n@@\n", "*** End Patch\nEOF"),
            ("", ""),
        ),
    ),
    "framing": Target(
        framing,
        _pieces(f'{HELLO}¦HOOK ¦HOOK 1 1\n¦[¦]¦{{¦}}¦,¦:¦"¦\\¦\\ud800¦1¦9999¦e¦-¦.¦NaN¦null¦[]¦"id":¦"params":¦¤'),
        (("", ""), ("[", "]"), (HELLO[:-1] + ', "params": ', "}"), (HELLO[:-1] + ', "id": ', "}")),
    ),
}
