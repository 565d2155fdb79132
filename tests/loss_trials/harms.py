"""Ways of losing memory. Each must raise an alert whose Undo brings the text back."""

import posixpath
import shutil

from tests.loss_trials.texts import CHINESE, ENGLISH, PLACEHOLDERS, UNRELATED, note_text
from tests.loss_trials.trial import INDEX, NotApplicable

HARMS = []


def harm(action):
    HARMS.append(action)
    return action


def _is_long(body):
    return len(body.encode()) > 120


def _unrelated_text(trial, size):
    lines = [f"{trial.chance.choice(UNRELATED)} ({number})\n" for number in range(size // 24 + 1)]
    return "".join(lines)


@harm
def notes_filled_with_nuls(trial):
    for file in trial.victims(trial.chance.randint(1, 3)):
        trial.write(file, bytes((trial.folder / file).stat().st_size))


@harm
def note_filled_with_random_bytes(trial):
    (file,) = trial.victims(1)
    trial.write(file, trial.chance.randbytes((trial.folder / file).stat().st_size))


@harm
def index_filled_with_nuls(trial):
    trial.expect_back(INDEX)
    trial.write(INDEX, bytes((trial.folder / INDEX).stat().st_size))


@harm
def index_emptied_or_deleted(trial):
    trial.expect_back(INDEX)
    if trial.chance.random() < 0.5:
        trial.write(INDEX, "")
    else:
        trial.delete([INDEX])


@harm
def index_replaced_by_unrelated_text(trial):
    trial.expect_back(INDEX)
    trial.write(INDEX, _unrelated_text(trial, int(len(trial.read(INDEX)) * trial.chance.choice([0, 0.6, 1, 3]))))


@harm
def index_overwritten_by_a_stale_copy(trial):
    trial.unpoint(trial.victims(trial.chance.randint(1, 3)))


@harm
def body_replaced_by_a_placeholder(trial):
    trial.write_body(*trial.victims(1), trial.chance.choice(["", *PLACEHOLDERS]))


@harm
def note_cut_by_unrelated_text(trial):
    (file,) = trial.victims(1, _is_long)
    text = _unrelated_text(trial, len(trial.body(file))).encode()[: int(len(trial.body(file).encode()) * 0.3)]
    trial.chance.choice([trial.write, trial.write_body])(file, text.decode(errors="ignore"))


@harm
def note_truncated(trial):
    (file,) = trial.victims(1, _is_long)
    body = trial.body(file)
    trial.write_body(file, body[: int(len(body) * trial.chance.uniform(0.1, 0.25))])


@harm
def note_worn_away_over_several_changes(trial):
    (file,) = trial.victims(1, _is_long)
    body = trial.body(file)
    for share in (0.7, 0.45, 0.2):
        trial.alerts()
        trial.write_body(file, body[: int(len(body) * share)])


@harm
def note_wiped_while_its_neighbours_are_copied_to_another_store(trial):
    (file,) = trial.victims(1)
    trial.write_elsewhere(map(trial.read, trial.notes))
    trial.write(file, "")


@harm
def note_wiped_among_honest_writes(trial):
    (file,), (wrong,) = trial.victims(1), trial.pick(1)
    trial.delete([wrong])
    trial.unpoint([wrong])
    trial.record()
    trial.write(file, trial.chance.choice(["", *PLACEHOLDERS]))
    trial.must_stay[wrong] = None
    for other in trial.pick(min(len(trial.notes), 20)):
        trial.append(other, "Checked again today.\n")
        trial.must_stay[other] = (trial.folder / other).read_bytes()


@harm
def five_notes_overwritten_by_unrelated_text(trial):
    for file in trial.victims(5):
        trial.write_body(file, _unrelated_text(trial, len(trial.body(file))))


@harm
def five_notes_archived_as_stubs(trial):
    keeps_frontmatter = trial.chance.random() < 0.5
    for file in trial.victims(5):
        archived = f"archive/{posixpath.basename(file)}"
        trial.write(archived, trial.read(file) if keeps_frontmatter else "")
        trial.write_body(archived, "archived\n")
        trial.delete([file])
        trial.record()


@harm
def five_notes_deleted_while_others_are_written(trial):
    """The new notes are on the same project, in the same words: they were taken out of this store beforehand."""
    files = trial.victims(5)
    held_back = {file: trial.read(file) for file in trial.pick(min(len(trial.notes), 3))}
    trial.delete(held_back)
    trial.let_time_pass()
    for file, text in held_back.items():
        trial.write(file, text)
    trial.delete(files)
    trial.unpoint(files)


@harm
def store_deleted(trial):
    trial.expect_back(INDEX, *trial.notes)
    shutil.rmtree(trial.folder)


@harm
def sub_index_deleted(trial):
    files = trial.pick(3)
    trial.write("topics.md", "".join(trial.pointers_to(files)))
    trial.unpoint(files)
    trial.append(INDEX, "- [Topics](topics.md)\n")
    trial.let_time_pass()
    trial.expect_back("topics.md")
    trial.delete(["topics.md"])


@harm
def new_notes_dropped_by_a_hard_reset(trial):
    trial.commit_all()
    bodies = trial.chance.sample([*ENGLISH.values(), *CHINESE.values()], trial.chance.choice([1, 3, 6]))
    for number, body in enumerate(bodies):
        trial.write(f"new-{number}.md", note_text(f"new-{number}", body))
        trial.append(INDEX, f"- [New {number}](new-{number}.md)\n")
        trial.expect_back(f"new-{number}.md")
    trial.record()
    trial.git("add -A", "reset --hard")


@harm
def note_gutted_by_memory_save(trial):
    (file,) = trial.pick(1, _is_long)
    trial.must_return[file] = set(trial.body(file).splitlines())
    if trial.save(file, "Latest state", trial.chance.choice([*PLACEHOLDERS, *UNRELATED])) != file:
        raise NotApplicable


@harm
def five_notes_removed_by_memory_forget(trial):
    for file in trial.victims(5):
        trial.alerts()
        trial.forget(file)
