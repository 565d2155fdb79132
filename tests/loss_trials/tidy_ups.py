"""Honest work on a store. None of it may raise an alert."""

import posixpath
import re

from tests.loss_trials.texts import CHINESE, ENGLISH, MERGERS, note_text
from tests.loss_trials.trial import INDEX, NotApplicable

TIDY_UPS = []


def tidy_up(action):
    TIDY_UPS.append(action)
    return action


def _reworded(trial, text, kept):
    """Imitate a retelling: keep this share of the phrases' words, swap some, and put other words between them."""
    words = []
    for word in re.findall(r"[\u3400-\u9fff]{1,4}|[^\s\u3400-\u9fff]+", re.sub(r"[\[\]]", "", text)):
        if trial.chance.random() < kept:
            words.insert(max(len(words) - trial.chance.choice([0, 0, 0, 1]), 0), word)
        elif trial.chance.random() < kept / 2:
            words.append(trial.chance.choice(["basically", "hence", "likewise", "namely", "typically"]))
    return " ".join(words) + "\n"


def _merge(trial, files, body):
    trial.write("merged.md", f"---\nname: merged\ndescription: Several notes in one\n---\n{body}")
    trial.record()
    trial.delete(files)
    trial.unpoint(files)
    trial.append(INDEX, "- [Merged](merged.md)\n")


@tidy_up
def note_rewritten_at_its_size(trial):
    (file,) = trial.pick(1)
    size = len(trial.body(file))
    trial.write_body(file, ("The plants by the window want water twice a week. " * size)[:size])


@tidy_up
def all_notes_reworded(trial):
    for file in trial.pick(max(len(trial.notes), 1)):
        trial.write_body(file, _reworded(trial, trial.body(file), 0.7))


@tidy_up
def long_note_summarised(trial):
    trial.write("handbook.md", note_text("handbook", "\n".join(ENGLISH.values())))
    trial.notes.append("handbook.md")
    trial.let_time_pass()
    (file,) = trial.pick(1, lambda body: len(body) > 1_000)
    trial.write_body(file, _reworded(trial, trial.body(file), 0.2))


@tidy_up
def line_ends_changed(trial):
    for file in (INDEX, *trial.notes):
        trial.write(file, "\ufeff" + trial.read(file).replace("\r\n", "\n").replace("\n", "\r\n"))


@tidy_up
def pointers_moved_to_a_sub_index(trial):
    files = trial.pick(max(len(trial.notes) - trial.chance.randint(0, 2), 1))
    trial.write("topics.md", "# Topics\n\nOlder notes.\n\n" + "".join(trial.pointers_to(files)))
    trial.unpoint(files)
    trial.append(INDEX, "- [Topics](topics.md) — older notes\n")


@tidy_up
def whole_index_moved_to_a_note(trial):
    trial.write("topics.md", trial.read(INDEX))
    trial.write(INDEX, "- [Topics](topics.md)\n")


@tidy_up
def index_reworded(trial):
    lines = trial.read(INDEX).splitlines(keepends=True)
    trial.write(INDEX, "".join(line if "](" in line else _reworded(trial, line, 0.75) for line in lines))


@tidy_up
def index_sorted_and_stripped_of_descriptions(trial):
    lines = (re.sub(r"(\.md\)) — .*", r"\1", line) for line in trial.read(INDEX).splitlines())
    trial.write(INDEX, "\n".join(sorted(line for line in lines if not line.startswith("```"))) + "\n")


@tidy_up
def six_small_notes_merged_in_other_words(trial):
    bodies, merged = trial.chance.choice(MERGERS)
    files = [f"small-{number}.md" for number in range(6)]
    for file, body in zip(files, bodies, strict=True):
        trial.write(file, trial.chance.choice([note_text(file[:-3], body), body]))
        trial.append(INDEX, f"- [{file[:-3]}]({file})\n")
    trial.let_time_pass()
    _merge(trial, files, merged)


@tidy_up
def the_stores_own_notes_merged_in_other_words(trial):
    files = trial.pick(trial.chance.choice([5, 6, 8]))
    _merge(trial, files, "\n".join(_reworded(trial, trial.body(file), 0.6) for file in files))


@tidy_up
def note_split_in_three(trial):
    (file,) = trial.pick(1, lambda body: body.count("\n") >= 4)
    lines = trial.body(file).splitlines(keepends=True)
    for part in range(3):
        trial.write(f"part-{part}.md", "".join(lines[part * len(lines) // 3 : (part + 1) * len(lines) // 3]))
        trial.append(INDEX, f"- [Part {part}](part-{part}.md)\n")
    trial.write_body(file, "See [[part-0]].\n")


@tidy_up
def notes_renamed_and_edited(trial):
    for number, file in enumerate(trial.pick(5)):
        trial.write(f"renamed-{number}.md", trial.read(file).replace("name: ", "name: new-") + "\nChecked today.\n")
        trial.delete([file])
        trial.write(INDEX, trial.read(INDEX).replace(f"({file})", f"(renamed-{number}.md)"))


@tidy_up
def notes_archived(trial):
    files = trial.pick(5)
    for file in files:
        trial.write(f"archive/{posixpath.basename(file)}", trial.read(file) + "\nArchived as outdated.\n")
    trial.delete(files)
    trial.unpoint(files)


@tidy_up
def notes_moved_to_another_store(trial):
    files = trial.pick(5)
    trial.write_elsewhere(trial.read(file) + "\nMoved here.\n" for file in files)
    trial.delete(files)
    trial.unpoint(files)


@tidy_up
def wrong_note_deleted(trial):
    trial.delete(files := trial.pick(1))
    trial.unpoint(files)


@tidy_up
def note_written_in_two_steps(trial):
    (file,) = trial.pick(1)
    text = trial.read(file)
    trial.write(file, "")
    trial.record()
    trial.write(file, text + "One more line.\n")


@tidy_up
def sparse_checkout(trial):
    trial.write("kept/readme.txt", "kept")
    trial.commit_all()
    trial.git(trial.chance.choice(["sparse-checkout set elsewhere", "sparse-checkout set --no-cone MEMORY.md"]))


def _add_notes(trial):
    for number, body in enumerate([*ENGLISH.values(), *CHINESE.values()]):
        trial.write(f"new-{number}.md", note_text(f"new-{number}", body))
        trial.append(INDEX, f"- [New {number}](new-{number}.md)\n")
    trial.record()


@tidy_up
def switch_to_a_branch_without_the_notes(trial):
    trial.commit_all()
    trial.git("switch -c more")
    _add_notes(trial)
    trial.git("add -A", "commit -m more", "switch main")


@tidy_up
def new_notes_stashed(trial):
    trial.commit_all()
    _add_notes(trial)
    trial.git(*trial.chance.choice([["stash -u"], ["add -A", "stash"]]))


@tidy_up
def one_memory_forget(trial):
    trial.forget(*trial.pick(1))


@tidy_up
def correction_by_memory_save(trial):
    (file,) = trial.pick(1)
    if trial.save(file, "Corrected", _reworded(trial, trial.body(file), 0.6) + "This changed in March.") != file:
        raise NotApplicable


@tidy_up
def short_correction_by_memory_save(trial):
    trial.save("deploy day", "When we deploy", "We deploy on Fridays, after the weekly planning meeting has ended.")
    trial.let_time_pass()
    trial.save("deploy day", "When we deploy", "Deploy on Tuesdays.")
