"""Describes how a run of Dream ended, and keeps the list of the latest runs.

An outcome is stored as one word and one detail, so that it can be shown later in any language.
"""

from typing import NamedTuple

from engramory_desktop.db.database import blob, unblob
from engramory_desktop.dream.records import now_ms
from engramory_desktop.dream.storage import RecordStorage
from engramory_desktop.messages import Message, UserError, say

KEPT_RUNS = 50
_FINE = ("learned", "nothing", "proposed", "merged", "noop", "cancelled")
# The model never got to answer, for a reason that has nothing to do with the question.
_WORTH_RETRYING = ("rate", "busy", "down", "slow", "broken", "proxy", "key", "no-variable")
_NO_CREDIT_OR_MODEL = ("402", "404")


def describe(outcome: str, detail: str = "") -> Message:
    """Return the sentence that tells the user about an outcome."""
    count = int(detail) if detail.isdecimal() else 0  # For the outcomes whose detail is a number.
    return {
        "learned": say("Learned {count:# record|# records}.", count=count),
        "nothing": say("Nothing to note."),
        "proposed": say("Proposed {count:# merge|# merges}.", count=count),
        "merged": say("Made {count:# merge|# merges}.", count=count),
        "noop": say("Nothing to merge."),
        "cancelled": say("Cancelled."),
        "unbacked": say(
            "Dropped {count:# item|# items} from the model, because your own words did not back {count:it|them}.",
            count=count,
        ),
        "changed": say("Records changed while the model worked, so its answer was set aside."),
        "malformed": say("The model's answer was not the JSON that it was asked for. A larger model may do better."),
        "no-model": say("No model is picked."),
        "limit": say("Paused until tomorrow: today's limit of {count:# call|# calls} is reached.", count=count),
        "no-variable": say("The variable {detail} is not set for this app, so there is no key.", detail=detail),
        "down": say("The model could not be reached at {detail}.", detail=detail),
        "proxy": say(
            "The proxy cannot be used. Its address must begin with http://, https://, socks5:// or socks5h://. "
            "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
        ),
        "slow": say("The model did not answer within {count:# second|# seconds}.", count=count),
        "key": say("The provider refused the key."),
        "rate": say("The provider's rate limit or quota is reached."),
        "busy": say("The provider could not answer just now ({detail}).", detail=detail.rstrip(".")),
        "refused": say("The provider refused the request: {detail}", detail=detail),
        "broken": say("The connection broke off in mid-reply ({detail}).", detail=detail),
        "not-a-model": say("That address did not answer as an OpenAI-compatible endpoint does."),
        "cut": say("The model's answer was cut off at the token limit."),
        "reasoning": say(
            "The model spent its tokens on reasoning before it answered. Lower its reasoning effort, or pick another."
        ),
    }.get(outcome) or say("It failed: {cause}.", cause=detail.rstrip("."))


class ModelError(UserError):
    """A call to a model gave no usable answer."""

    def __init__(self, outcome: str, detail: str = "", retry_after: float = 0) -> None:
        super().__init__(describe(outcome, detail))
        self.outcome, self.detail = outcome, detail
        self.retry_after = retry_after  # The seconds for which the provider asked to be left alone.

    @property
    def is_worth_retrying(self) -> bool:
        """Say whether the same question may get an answer later."""
        if self.outcome == "refused":
            return self.detail.startswith(_NO_CREDIT_OR_MODEL)
        return self.outcome in _WORTH_RETRYING


class Run(NamedTuple):
    time: int
    purpose: str  # Either "observe" or "dream".
    project: str
    outcome: str
    detail: str

    @property
    def has_failed(self) -> bool:
        return self.outcome not in _FINE


def note_run(storage: RecordStorage, purpose: str, project: str, outcome: str, detail: object = "") -> None:
    """Add a run to the list, and drop the oldest ones past the limit."""
    with storage.writing() as db:
        values = now_ms(), purpose, blob(project), outcome, str(detail).encode(errors="replace").decode()
        latest = db.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
        db.execute("DELETE FROM runs WHERE n <= ? - ?", (latest, KEPT_RUNS))


def latest_runs(storage: RecordStorage) -> list[Run]:
    rows = storage.rows("SELECT time, purpose, project, outcome, detail FROM runs ORDER BY n DESC")
    return [
        Run(moment, purpose, unblob(project), outcome, detail) for moment, purpose, project, outcome, detail in rows
    ]
