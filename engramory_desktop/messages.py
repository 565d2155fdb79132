"""Words for a person, kept as a template and its values so that the window can translate them."""

from typing import NamedTuple


class Message(NamedTuple):
    template: str
    values: tuple[tuple[str, object], ...] = ()

    def __str__(self) -> str:
        return self.template.format_map(dict(self.values))


def say(template: str, **values: object) -> Message:
    """The template must be a literal: packaging/translations.py collects it from the source."""
    return Message(template, tuple(values.items()))


def cause(error: BaseException) -> str:
    """An exception as a short phrase that fits into a sentence."""
    return (error.strerror if isinstance(error, OSError) else None) or str(error) or type(error).__name__


class UserError(Exception):
    """A failure whose message is fit to show as it is."""

    def __init__(self, message: Message, path: str | None = None) -> None:
        super().__init__(str(message))
        self.message = message
        self.path = path


class Refusal(UserError):
    """One that a program may tell apart, by `MEMORY_` and its code."""

    def __init__(self, code: str, message: Message | str) -> None:
        """A plain text is for an agent alone, and is not translated."""
        super().__init__(Message("{text}", (("text", message),)) if isinstance(message, str) else message)
        self.code = code
