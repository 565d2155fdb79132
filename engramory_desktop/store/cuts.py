"""Says in plain words what being over a cap costs, for every face of the app."""

from engramory_desktop.messages import Message, say
from engramory_desktop.store.model import LoadedFile, Store


def describe_cuts(store: Store) -> list[Message]:
    """Describe each loaded file that is over its cap, if the store is in an agent's own format."""
    own = store.place.own_format
    return [cut for loaded in store.loaded if own and (cut := describe_cut(loaded, own.agent))]


def describe_cut(loaded: LoadedFile, agent: str) -> Message | None:
    """Say what an agent does with one of its own files that is over its cap. None for a file that is within it."""
    file, gauge = loaded.file, loaded.gauge
    if gauge.state != "over":
        return None
    if gauge.cut_line is None:
        return say(
            "{file} is over its cap: {agent} loads it, but adds nothing until it is shorter.", file=file, agent=agent
        )
    if gauge.cut_end is None:
        return say(
            "{file} is over its cap: {agent} leaves out text from line {line} on.",
            file=file,
            agent=agent,
            line=gauge.cut_line,
        )
    if gauge.cut_end == gauge.cut_line:
        return say(
            "{file} is over its cap: {agent} leaves out part of line {line}.",
            file=file,
            agent=agent,
            line=gauge.cut_line,
        )
    return say(
        "{file} is over its cap: {agent} leaves out the middle, lines {first} to {last}.",
        file=file,
        agent=agent,
        first=gauge.cut_line,
        last=gauge.cut_end,
    )
