"""Our parsers, each with the pieces that its input is made of and what must hold of any result."""

import contextlib
import io
import json
import os
from collections.abc import Callable
from typing import NamedTuple

from engramory_desktop.files.merging import merge
from engramory_desktop.hosts.claude_code.imports import imports_in
from engramory_desktop.hosts.codex import patch
from engramory_desktop.hosts.openclaw.settings import parse_json5
from engramory_desktop.ipc.server import Server
from engramory_desktop.messages import UserError
from engramory_desktop.recall.clues import clues_in
from engramory_desktop.recall.passages import passages
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.pointers import find_pointers
from engramory_desktop.sync import layout, names, record_files
from engramory_desktop.sync.merging import Versions, merge_store
from engramory_desktop.upkeep.editing.note_form import form_of, with_body, with_field
from engramory_desktop.upkeep.editing.note_text import with_fields
from engramory_desktop.upkeep.passwords import find_passwords
from engramory_desktop.upkeep.suggestions.wording import wording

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
    data = _bytes(text)
    peer = _Peer(data + b"\n" + HELLO.encode() + b"\n")
    _Unconnected(None, {"hello": lambda _: "hi"}, None)._converse(io.BufferedReader(peer), peer)
    replies = [json.loads(line, parse_constant=_no_json) for line in peer.heard.splitlines()]
    assert len(replies) <= data.count(b"\n") + 2
    assert b"HOOK " in data or replies[-1] == {"jsonrpc": "2.0", "id": 7, "result": "hi"}


def _no_json(word):
    raise AssertionError(f"{word} is not JSON")


def json5(text):
    """Valid JSON reads as in `json`. Anything else is read, or refused with an error that the caller expects."""
    try:
        expected = json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        with contextlib.suppress(ValueError, RecursionError):
            parse_json5(text)
    else:
        assert parse_json5(text) == expected


def imports(text):
    for path, name in imports_in(text, os.path.abspath("/no-such-project")).items():
        assert name and os.path.isabs(path) and "\0" not in path


def three_way_merge(text):
    """Each line is in the base and on both sides, unless its first mark says where alone it is."""
    base, ours, theirs = (_version(text, marks) for marks in ("⓪①②", "❶①", "❷②"))
    merged = merge(base, ours, theirs).data
    assert _new_words(ours + b" " + theirs, base) <= _new_words(merged, base)
    assert len(merged) <= 2 * len(ours + theirs) + 20
    store = merge_store({layout.INDEX: Versions(base, ours, theirs), "a.md": Versions(b"old", None, b"new")})
    assert _new_words(ours + b" " + theirs, base) <= _new_words(b" ".join(store.files.values()), base)


def _version(text, marks):
    kept = (line.lstrip(marks) for line in text.split("\n") if not line or line[0] in marks or line[0] not in "⓪①②❶❷")
    return _bytes("\n".join(kept))


def _new_words(data, base):
    return {word for word in (b"mine", b"yours") if word in data and word not in base}


def note_editing(text):
    data = _bytes(text.rstrip("\r"))  # A CR at the very end rightly becomes part of the next line's ending.
    form = form_of(data)
    assert with_body(data, form.body) == data
    longer = f"{form.body}\nOne more line.".lstrip("\n")
    assert form_of(with_body(data, longer)) == form._replace(body=longer)
    assert form_of(with_field(data, "description", "New: 名")) == form._replace(description="New: 名")


def note_saving(text):
    fields = {"name": "a", "description": "New: 名", "type": "user"}
    for old, body in ((_bytes(text), "The body."), (b"", text + "\nThe body.")):
        saved = with_fields(old, fields, body).decode("utf-8-sig")
        assert fields.items() <= read_fields(saved).values.items()
        assert "The body." in body_of(saved)


def synced_record(text):
    try:
        record = record_files.record_in(_bytes(text), "one")
    except UserError:
        return
    assert record_files.record_in(record_files.file_of(record), "one") == record
    assert record_files.merge_records({}, record, record | {"title": "Another"})


def synced_name(text):
    for platform in ("linux", "win32"):
        if not names.name_problem(text, platform):
            assert os.path.abspath(os.path.join("/store", text)).startswith(os.path.abspath("/store") + os.sep)
            assert names.Names([]).admit(text) is None
    layout.project_id_of(text)


def prose(text):
    """What reads a note or a message for its words takes any text."""
    assert all(passages(text))
    assert all(clues_in(text))
    assert wording(text) is not None
    assert len(list(find_passwords(text))) <= len(text)


def _bytes(text):
    return text.encode().replace("¤".encode(), b"\xff")


def _pieces(text):
    return (*text.split("¦"), *_ODD)


_NOTE = _pieces(
    "---¦---\n¦-¦- ¦name: ¦description:¦description: a\n¦Description: ¦  description: ¦metadata:\n¦type: ¦created: "
    "¦# ¦```¦:¦|¦>-¦\"¦'¦\\¦{¦}¦¤"
)
_NOTE_FRAMES = (("", ""), ("---\n", "\n---\nBody"), ("---\nname: a\n---\n", ""), ("# Title\n---\nname: a\n", "\n---\n"))
_RECORD = (
    '---\ntitle: "Tabs"\nkind: "preference"\nstatus: "active"\nrevision: 1\ncreatedAt: 1\nupdatedAt: 1\n'
    'source: "user"\ntags: []\nexceptions: []\nevidence: []\n'
)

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
    "json5": Target(
        json5,
        _pieces('{¦}¦[¦]¦,¦:¦"¦\'¦\\¦\\"¦\\\'¦\\u00e9¦\\ud800¦//¦/*¦*/¦/¦1¦-¦.¦e¦0x1F¦null¦NaN¦"a":'),
        (("", ""), ("{a: ", "}"), ('["', '"]'), ("['", "']"), ("[", "]")),
    ),
    "imports": Target(
        imports,
        _pieces("@¦ @¦@a.md¦@~/¦@./¦../¦/¦.md¦.¦#¦\\¦\\ ¦`¦```¦*¦_¦[¦]¦(¦)¦<¦>¦<!--¦-->¦- ¦> ¦&#0;¦&#xd800;"),
        (("", ""), ("@", ".md"), ("See @a.md\n", "")),
    ),
    "merge": Target(
        three_way_merge,
        _pieces(
            "\n⓪¦\n①¦\n②¦\n❶¦\n❷¦\n❶mine¦\n❷yours¦\n❶description: mine¦\n❷description: yours¦---¦\n---\n¦```¦note: "
            "¦- [a](a.md)¦# ¦<<<<<<< ¦=======¦>>>>>>> ¦¤"
        ),
        (("", ""), ("---\nname: a\n", "\n---\nBody\n"), ("❶mine\n", "\n❷yours\n"), ("```\n", "\n```\n")),
    ),
    "note_editing": Target(note_editing, _NOTE, _NOTE_FRAMES),
    "note_saving": Target(note_saving, _NOTE, _NOTE_FRAMES),
    "synced_record": Target(
        synced_record,
        _pieces(
            "\ntitle: ¦\ntags: ¦\nkind: ¦\nstatus: ¦\nrevision: ¦\nupdatedAt: ¦\nexpiresAt: ¦\nevidence: ¦\nprocedure: "
            '¦\nedited: ¦\nother: ¦[¦]¦{¦}¦[]¦{}¦"¦"a"¦"\\ud800"¦:¦,¦1¦1e999¦NaN¦null¦true¦---¦¤'
        ),
        (("", ""), (_RECORD, "\n---\n\nUse tabs.\n"), (_RECORD + "---\n", "")),
    ),
    "synced_name": Target(
        synced_name,
        _pieces("/¦.¦..¦../¦\\¦.md¦.MD¦.git¦archive/¦con¦C:¦~¦-¦0123456789ab"),
        (("", ""), ("", ".md"), ("projects/", "-0123456789ab")),
    ),
    "prose": Target(
        prose,
        _pieces('password¦密码¦ is ¦是¦:¦=¦"¦`¦```¦- ¦# ¦[a](a.md)¦not ¦不要¦use ¦Ab1¦.¦,¦/¦_¦-¦@¦://¦1¦2026-03-05'),
        (("", ""), ("The password is ", ""), ("- ", ".\n")),
    ),
}
