"""Measures an index as Claude Code does: without its frontmatter, its HTML comment blocks and its outer white space.

The hook loads this module, so it follows the few markdown rules that matter without a markdown parser.
tests/e2e/test_real_hosts.py checks it against what the real program loads.
"""

import re

from engramory_desktop.store.cap import Line


def counted_lines(data: bytes) -> list[Line]:
    """Return the lines that Claude Code counts, each with its number in the file."""
    text = data.decode("utf-8-sig", "replace")
    start = _after_frontmatter(text)
    lines = list(enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1))
    if "<!--" in text:
        # Claude Code also drops carriage returns, but only from a file in which it removed a comment.
        bare = [(number, line.removesuffix("\r")) for number, line in lines]
        if (kept := _without_comments(bare)) != bare:
            lines = kept
    filled = [at for at, (_, line) in enumerate(lines) if line.strip()]
    if not filled:
        return []
    lines = lines[filled[0] : filled[-1] + 1]
    lines[0] = lines[0][0], lines[0][1].lstrip()
    lines[-1] = lines[-1][0], lines[-1][1].rstrip()
    return lines


def _after_frontmatter(text: str) -> int:
    first_line_end = text.find("\n")
    if first_line_end < 0 or text[:first_line_end].rstrip() != "---":
        return 0
    closing = text.find("---", first_line_end)  # Claude Code accepts it anywhere, even in the middle of a line.
    return 0 if closing < 0 else closing + 3


def _without_comments(lines: list[Line]) -> list[Line]:
    """Remove the HTML comments that start a block, but not those in code or inside a list."""
    kept: list[Line] = []
    fence, in_list, after_break = "", False, True
    last_close = max((at for at, (_, line) in enumerate(lines) if "-->" in line), default=-1)
    at = 0
    while at < len(lines):
        line = lines[at][1]
        body = line.lstrip(" ")
        indent = len(line) - len(body)
        starts_block = indent == 0 or (indent < 4 and after_break and not in_list)
        if not fence and starts_block and body.startswith("<!--") and at <= last_close:
            end = next(index for index in range(at, last_close + 1) if "-->" in lines[index][1])
            rest = _text_beside_comments("\n".join(text for _, text in lines[at : end + 1]))
            at, in_list, after_break = end + 1, False, True
            if rest.strip():
                kept.append((lines[end][0], rest))
            else:
                while at < len(lines) and not lines[at][1]:
                    at += 1
            continue
        after_break = not body or body.startswith("#")
        if fence:
            if body.startswith(fence) and not body.rstrip().strip(fence[0]):
                fence, after_break = "", True
        elif indent < 4 and (opened := re.match(r"`{3,}(?!.*`)|~{3,}", body)):
            fence = opened[0]
        elif indent == 0 and body:
            in_list = bool(re.match(r"(?:[-*+]|\d{1,9}[.)])\s", body))
        kept.append(lines[at])
        at += 1
    return kept


def _text_beside_comments(block: str) -> str:
    closed, mark, tail = block.rpartition("-->")
    return re.sub(r"(?s)<!--.*?-->", "", closed + mark) + tail
