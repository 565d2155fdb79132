"""The hosts' edit tools, really performed on a file. Written apart from the guard, and held to the real hosts."""

import re


def perform(path, tool, arguments):
    """A call that the tool would refuse leaves the file alone."""
    before = path.read_bytes().decode()
    after = TOOLS[tool](before, arguments)
    if after is not None:
        path.write_bytes(after.encode())


def _swap(text, old, new, every):
    hits = len(re.findall(re.escape(old), text)) if old else 0
    return text.replace(old, new) if hits == 1 or (hits and every) else None


def _dsh_edit(text, a):
    crlf, lf = len(re.findall("\r\n", text[:4096])), len(re.findall("(?<!\r)\n", text[:4096]))
    text, old, new = (re.sub("\r\n", "\n", part) for part in (text.lstrip("\ufeff"), a["old_string"], a["new_string"]))
    result = _swap(text, old, new, a.get("replace_all")) if a["old_string"] != a["new_string"] else None
    return result and (result.replace("\n", "\r\n") if crlf > lf else result)


def _dsh_editor(text, a):
    text = text.lstrip("\ufeff")
    if a["command"] == "str_replace":
        return _swap(text, a["old_str"], a.get("new_str", ""), False)
    pieces = text.split("\n")
    if a["insert_line"] not in range(len(pieces) + 1):
        return None
    pieces[a["insert_line"] : a["insert_line"]] = a["new_str"].split("\n")
    return "\n".join(pieces)


def _claude_edit(text, a):
    """For files with one kind of line ending, and without curly quotes."""
    old, new, plain = a["old_string"], a["new_string"], text.replace("\r\n", "\n")
    if old == new:
        return None
    if not old:
        result = None if plain.lstrip("\ufeff").strip() else "\ufeff" * plain.startswith("\ufeff") + new
    elif _swap(plain, old, new, a.get("replace_all")) is None:
        return None
    else:
        takes_newline = not new and old[-1] != "\n" and f"{old}\n" in plain
        result = plain.replace(old + "\n" * takes_newline, new)
    return result and (re.sub("\r?\n", "\r\n", result) if plain != text else result)


def _claude_multi_edit(text, a):
    for edit in a["edits"]:
        text = text if text is None else _claude_edit(text, edit)
    return text


TOOLS = {
    "write": lambda _, a: a["content"],
    "Write": lambda _, a: a["content"],
    "edit": _dsh_edit,
    "str_replace_editor": _dsh_editor,
    "Edit": _claude_edit,
    "MultiEdit": _claude_multi_edit,
}
