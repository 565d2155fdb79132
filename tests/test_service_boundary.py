"""The window and the command line ask the service or one of its parts, and never reach through a part.

`service.upkeep.undo_loss(...)` asks a part. `service.upkeep.losses.undo(...)` reaches through it to a collaborator.
The parts and their collaborators are read from a real `Service`, so new ones are covered without changing this file.
"""

import ast

import pytest

from tests.support.sandbox import ROOT


def collaborators(owner):
    """The attributes of an object that are working objects of this project. Named tuples are plain values."""
    return {
        name: value
        for name, value in getattr(owner, "__dict__", {}).items()
        if type(value).__module__.startswith("engramory_desktop.") and not isinstance(value, tuple)
    }


def last_name(node):
    return getattr(node, "attr", None) or getattr(node, "id", None)


def assignments(tree):
    """Yield each target with its value, also from `a, b = c, d`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
                yield from zip(target.elts, value.elts, strict=False)
            else:
                yield target, value


def reaches_through(source, service):
    tree, parts = ast.parse(source), collaborators(service)
    aliases = {
        last_name(target): parts[last_name(value)] for target, value in assignments(tree) if last_name(value) in parts
    }
    parts |= aliases
    return [
        ast.unparse(node)
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr in collaborators(parts.get(last_name(node.value)))
    ]


@pytest.mark.parametrize("package", ["ui", "cli"])
def test_nothing_reaches_through_a_part_of_the_service(service, package):
    paths = (ROOT / "engramory_desktop" / package).rglob("*.py")
    found = [(path.name, chain) for path in paths for chain in reaches_through(path.read_bytes(), service)]
    assert not found


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("actions.service.upkeep.losses.undo()", ["actions.service.upkeep.losses"]),
        ("self._kept, x = service.history, 1\nself._kept.records.store()", ["self._kept.records"]),
        ("service.upkeep.undo_loss()\nservice.settings_file.current().dream", []),
    ],
)
def test_the_check_sees_a_chain_even_behind_another_name(service, source, expected):
    assert reaches_through(source, service) == expected
