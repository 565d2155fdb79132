"""Makes the memories that Gemini CLI, Codex, OpenClaw and Hermes keep, as those programs lay them out."""

import json

from tests.support.sandbox import make_store, write

FACTS = [
    "Deploys go through the staging cluster before production.",
    "The cat is called Miso and dislikes vacuum cleaners.",
    "Invoices are due on the last Friday of each month.",
    "Makefiles need tabs, whatever the editor suggests.",
    "Garden tomatoes want water every morning in July.",
    "Her sister Ana teaches chemistry in Porto.",
    "Database backups land in cold storage at midnight.",
    "Window seats beat aisle seats on long flights.",
]


def prose(facts=FACTS):
    return "# Memory\n\n" + "".join(f"- {fact}\n" for fact in facts)


def entries(facts=FACTS):
    return "\n§\n".join(facts)


def numbered(count, filler="a fact"):
    return "".join(f"- L{number:04}a {filler} L{number:04}z\n" for number in range(1, count + 1))


def gemini(sandbox, directory=None, name="shop"):
    folder = sandbox.home / ".gemini" / "tmp" / name
    directory = str(directory or sandbox.project)
    write(folder / ".project_root", directory)
    listed = sandbox.home / ".gemini" / "projects.json"
    known = json.loads(listed.read_text())["projects"] if listed.exists() else {}
    write(listed, json.dumps({"projects": known | {directory: name}}))
    return make_store(folder / "memory", ["zeppelin"])


def codex(sandbox, folder=None):
    folder = folder or sandbox.home / ".codex" / "memories"
    write(folder / "memory_summary.md", prose())
    write(folder / "MEMORY.md", prose(["The zeppelin hangar opens at nine.", *FACTS]))
    write(folder / "raw_memories.md", prose())
    for number, fact in enumerate(FACTS):
        write(folder / "rollout_summaries" / f"thread-{number}.md", f"Thread {number} settled ticket {fact[::-1]}\n")
    return folder


def openclaw(sandbox, folder=None):
    folder = folder or sandbox.home / ".openclaw" / "workspace"
    write(folder / "MEMORY.md", prose())
    write(folder / "USER.md", "Call her Bea. She lives by the sea.\n")
    write(folder / "memory" / "2026-03-01.md", "Booked the zeppelin tour.\n")
    for name in ("AGENTS.md", "SOUL.md", "skills/mail/SKILL.md", "shop/README.md"):
        write(folder / name, "Not a memory: walrus.\n")
    return folder


def hermes(sandbox, folder=None):
    folder = folder or sandbox.home / ".hermes" / "memories"
    write(folder / "MEMORY.md", entries())
    write(folder / "USER.md", entries(["Call her Bea.", "She flies a zeppelin."]))
    write(folder / "MEMORY.md.lock", "")
    return folder
