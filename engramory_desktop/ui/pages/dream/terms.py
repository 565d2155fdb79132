"""The names under which the window shows the kinds, states, sources and projects of records."""

import posixpath
from collections import Counter
from collections.abc import Sequence

from engramory_desktop.files.paths import shorten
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


def project_name(project: str) -> str:
    return one_line(posixpath.basename(project) or project) or tr("Global")


def project_choices(projects: Sequence[str]) -> list[tuple[str, str]]:
    """List the projects for a drop-down, each as a title and its id. Projects that share a name show their path."""
    names = Counter(map(project_name, projects))
    titled = ((one_line(shorten(one)) if names[project_name(one)] > 1 else project_name(one), one) for one in projects)
    return [(tr("Global"), ""), *sorted(titled, key=lambda choice: choice[0].casefold())]
