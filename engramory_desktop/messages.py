"""Texts for a person, kept as a template and its values so that the window can translate them.

A template is a format string with one addition for plurals. A field such as `{count:# note|# notes}` takes its first
form when the value is 1 and its second form otherwise, and `#` stands for the number. A translation spells out its own
forms in the same way. Chinese has only one form, so it writes a plain `{count}`.
"""

from typing import NamedTuple


class _Count:
    """A number that understands the format of a plural."""

    def __init__(self, number: float) -> None:
        self._number = number

    def __format__(self, format_spec: str) -> str:
        if "|" not in format_spec:
            return format(self._number, format_spec)
        singular, plural = format_spec.split("|")
        form = singular if self._number == 1 else plural
        return form.replace("#", f"{self._number:,}")


def fill(template: str, values: dict[str, object]) -> str:
    """Put the values into a template, and choose the right form of each plural."""
    counts = {name: _Count(value) for name, value in values.items() if isinstance(value, int | float)}
    return template.format_map(values | counts)


class Message(NamedTuple):
    """A text that is not yet translated. `str` gives it in English."""

    template: str
    values: tuple[tuple[str, object], ...] = ()

    def __str__(self) -> str:
        return fill(self.template, dict(self.values))


def say(template: str, **values: object) -> Message:
    """Make a message. The template must be a literal, because packaging/translations.py collects it from the source."""
    return Message(template, tuple(values.items()))


def cause(error: BaseException) -> str:
    """Describe an exception in a short phrase that fits into a sentence."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__


class UserError(Exception):
    """A failure whose message can be shown to the user as it is."""

    def __init__(self, message: Message, path: str | None = None) -> None:
        super().__init__(str(message))
        self.message = message
        self.path = path


class Refusal(UserError):
    """A failure that a program can recognise: it is reported as `MEMORY_` followed by its code."""

    def __init__(self, code: str, message: Message | str) -> None:
        """A message given as plain text is meant only for an agent, and is not translated."""
        super().__init__(Message("{text}", (("text", message),)) if isinstance(message, str) else message)
        self.code = code
