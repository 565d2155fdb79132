"""The names under which the window shows the kinds, states, sources and projects of records."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from engramory_desktop.dream.projects import is_character
from engramory_desktop.files.paths import shorten
from engramory_desktop.service.dream.user_records import DreamRecords
from engramory_desktop.ui.texts import one_line, tr


def kind_names() -> dict[str, str]:
    return {
        "vocabulary": tr("Vocabulary"),
        "preference": tr("Preference"),
        "project-fact": tr("Project fact"),
        "decision": tr("Decision"),
        "activity": tr("Activity"),
        "lesson": tr("Lesson"),
    }


def status_names() -> dict[str, str]:
    return {
        "active": tr("Active"),
        "candidate": tr("Candidate"),
        "superseded": tr("Replaced"),
        "rejected": tr("Rejected"),
        "revoked": tr("Revoked"),
    }


def source_name(source: str) -> str:
    return {
        "user": tr("Written by you"),
        "memory": tr("Learned from what you said"),
        "dream": tr("Merged by Dream"),
        "self-improvement": tr("Written by an agent"),
    }[source]


def activity_name(status: str) -> str:
    return {
        "planned": tr("Planned"),
        "in-progress": tr("In progress"),
        "blocked": tr("Blocked"),
        "paused": tr("Paused"),
        "completed": tr("Completed"),
        "cancelled": tr("Called off"),
    }.get(status, "")


def project_name(records: DreamRecords, project: str) -> str:
    """Name the project or the character that a record belongs to."""
    if character := records.name_of_character(project):
        return tr("{name} (character)", name=one_line(character))
    return one_line(posixpath.basename(project) or project) or tr("Global")


def project_choices(records: DreamRecords, projects: Sequence[str]) -> list[tuple[str, str]]:
    """List the characters and then the projects for a drop-down, each as a title and its path.

    Projects that share a name show their path.
    """
    names = {one: project_name(records, one) for one in projects}
    counts = Counter(names.values())
    titled = [(one_line(shorten(one)) if counts[name] > 1 else name, one) for one, name in names.items()]
    titled.sort(key=lambda choice: choice[0].casefold())
    characters = [choice for choice in titled if is_character(choice[1])]
    return [(tr("Global"), ""), *characters, *(choice for choice in titled if choice not in characters)]
