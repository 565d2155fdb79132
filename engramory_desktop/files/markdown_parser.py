"""Offers markdown-it's parser in a state that is safe on several threads. It is slow to import.

The library fills its tables for encoding and decoding URLs at first use, and a second thread can meet them half
filled. Python lets only one thread run a module's code, so they are filled here.
"""

from markdown_it import MarkdownIt

__all__ = ["MarkdownIt"]

MarkdownIt().parse("<https://example.com/a>")
