"""How often recall finds the right note, and how often it speaks up for nothing.

Run `python -m tests.benchmarks.note_recall_quality`. The notes and prompts are model-labelled.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.facade import Service
from tests.benchmarks.recall_quality import LANGUAGES, load
from tests.support.sandbox import Sandbox, write


class Quality(NamedTuple):
    found: float  # The share of questions whose note was among those given.
    fired: float  # The share of unrelated prompts that brought any note.


def unrelated(language, held_out):
    text = Path(__file__).with_name("unrelated_prompts.txt").read_text("utf-8")
    return text.split(f"[{language}]\n")[1].split("\n\n")[0].splitlines()[held_out::2]


def recaller(sandbox):
    """Return a function from a prompt to the block that it brings."""
    sandbox.configure(indexPath=sandbox.global_store / "MEMORY.md")  # Pinned, so that no other store takes part.
    requests = Service(sandbox.env).requests
    call = requests.resolver.resolve(Caller("codex", str(sandbox.project), {}))
    return lambda prompt: requests.recall(call, prompt, ())[0]


def quality(sandbox, language, held_out):
    contents, questions = load(language)
    files = {
        title: write(sandbox.global_store / f"archive/{at}.md", f"---\nname: {title}\ndescription: {content}\n---\n")
        for at, (title, content) in enumerate(contents.items())
    }
    recall = recaller(sandbox)
    found = [str(files[one.title]) in recall(one.text) for one in questions if one.is_held_out == held_out]
    fired = [bool(recall(prompt)) for prompt in unrelated(language, held_out)]
    return Quality(sum(found) / len(found), sum(fired) / len(fired))


if __name__ == "__main__":
    print("| Held out | Recall@5 | Fires on unrelated prompts |\n|---|---|---|")
    for language in LANGUAGES:
        with tempfile.TemporaryDirectory() as root:
            print("| {} | {:.2f} | {:.0%} |".format(language, *quality(Sandbox(root), language, held_out=True)))
