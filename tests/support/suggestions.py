"""Stores whose notes give rise to suggestions."""

from tests.support.repositories import make_repository
from tests.support.sandbox import write


def remember(store, name, description, body=None, kind="feedback", hook=None):
    """Write a note as an agent would. Its index line is only written the first time."""
    index, file = store / "MEMORY.md", store / f"{name}.md"
    if not file.exists():
        lines = index.read_bytes() if index.exists() else b""
        write(index, lines + f"- [{name}]({name}.md) — {hook or description}\n".encode())
    return write(file, f"---\nname: {name}\ndescription: {description}\ntype: {kind}\n---\n{body or description}\n")


def repositories(sandbox, names=("shop", "blog", "api"), **settings):
    folders = [make_repository(sandbox.home / "src" / name) for name in names]
    sandbox.configure(projects=folders, **settings)
    return folders


def suggested(service):
    survey = service.survey()
    for store in survey.stores:
        service.history.record(store.place)
    return service.suggestions.find(survey.stores, survey.projects)


def codes(service):
    return [one.code for one in suggested(service)]
