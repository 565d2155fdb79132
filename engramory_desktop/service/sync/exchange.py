"""Syncs one store: merges in what other machines changed, and collects what should leave.

The *base* says what each file held when the store and the repository last agreed. What arrives is merged into the store
first, and the base then becomes the repository's version. Whatever still differs is sent, and becomes the base only
once the push is known to be in. Each step is noted before it is taken, so a kill at any point leaves a base that the
store really has descended from, and at worst a text is kept twice.

A file that cannot be judged or read is *frozen*: it is neither sent nor replaced, and its base stays as it is.
"""

import os
import time
from collections.abc import Iterable

from engramory_desktop.db.history import digest
from engramory_desktop.files.paths import for_shell, shorten
from engramory_desktop.files.reading import MIB
from engramory_desktop.messages import Message, UserError, say
from engramory_desktop.service.history.losses import describe
from engramory_desktop.service.sync import links
from engramory_desktop.service.sync.holding import held_back
from engramory_desktop.service.sync.local_files import LocalFiles, other_name, read_store, respell_folders
from engramory_desktop.service.sync.pairing import is_kept
from engramory_desktop.service.sync.rounds import Pair, Round
from engramory_desktop.store.edits import FileEdit, Stale
from engramory_desktop.sync import names
from engramory_desktop.sync.layout import STORE_MARK, blob_id
from engramory_desktop.sync.merging import Versions, merge_store, takes_text_away
from engramory_desktop.sync.reports import Code, Conflict, Notice, State
from engramory_desktop.upkeep.history.whereabouts import whereabouts
from engramory_desktop.upkeep.secrets import without_secrets

CONFLICTS = "conflict/"
_MOST_ARRIVING = 256 * MIB
_MOST_REFUSALS = 20


class Exchange:
    """One attempt to sync one store. It raises Stale if an agent wrote in between, and can then be made again."""

    def __init__(self, round_: Round, pair: Pair, fingerprint: str) -> None:
        """`fingerprint` was taken before anything of the store is read."""
        self._round, self._folder, self._place = round_, pair.folder, pair.place
        self._upkeep, self._history = round_.machine.upkeep, round_.machine.upkeep.history
        self._fingerprint = fingerprint
        self._link = links.link_to(pair.place, round_.links.get(pair.folder))
        self._theirs: dict[str, str] = {}
        self._frozen: set[str] = set()
        self.notices: list[Notice] = []
        self.is_same = False  # Whether the store turned out to hold nothing that the repository lacks.

    def run(self) -> State:
        self._list_theirs()
        if absence := self._absence():
            return absence
        local = read_store(self._place, {*self._link.base, *self._theirs})
        self._freeze_unreadable(local)
        ours = {file: blob_id(data) for file, data in local.contents.items()}
        base = self._base(ours)
        changed = {
            file
            for file in {*base, *ours, *self._theirs} - self._frozen
            if not base.get(file) == ours.get(file) == self._theirs.get(file)
        }
        base |= {file: ours.get(file, "") for file in changed if ours.get(file) == self._theirs.get(file)}
        changed = {file for file in changed if ours.get(file) != self._theirs.get(file)}
        self._freeze_misfits(changed, ours, base)
        versions = self._versions(changed - self._frozen, base, local)
        state, change = self._hold_losses(versions, ours)
        versions = {file: one for file, one in versions.items() if file not in self._frozen}
        merged = merge_store(versions)
        self._link = self._link._replace(base=_present(base), is_unproven=False, quiet=(), notices=())
        self._take_in(merged.files, local, merged.conflicts)
        base |= {file: self._theirs.get(file, "") for file in versions}
        self._link = self._link._replace(base=_present(base), arriving={})
        leaving = self._leaving(merged.files)
        self._finish(leaving, change if state == "synced" else self._link.change, is_settled=state == "synced")
        return state

    def _list_theirs(self) -> None:
        for file, entry in self._round.tree.below(self._folder).items():
            if file == STORE_MARK:
                continue
            if problem := names.name_problem(file) or names.entry_problem(entry):
                self._refuse(file, problem)
            else:
                self._theirs[file] = entry.id

    def _absence(self) -> State | None:
        """Deal with a store whose folder is away or gone, which is never taken for a deletion by itself."""
        place, link, records = self._place, self._link, self._history.records
        known = records.store(place.real)
        is_named = place.kind == "global" and self._round.settings.global_store
        has_no_drive = is_named and not known and not os.path.isdir(os.path.dirname(place.real))
        if has_no_drive or (known and whereabouts(known, records) == "offline"):
            self._notice("offline", say("{path} is offline, so it is not synced until it is back.", path=self._shown))
            return "missing"
        if os.path.lexists(place.real) or not link.base or link.real != self._linked_before():
            return None
        gone = dict.fromkeys(link.base, "")
        latest = records.changes(known.id, limit=1) if known else []
        was_moved = latest and self._upkeep.store_moves.containing(latest[0].id) and latest[0].cause == "move"
        if was_moved or gone.items() <= link.accepted.items():
            self._link = link._replace(accepted=gone, is_unproven=False)
            return None
        self._hold("missing", say("Its folder is gone."))
        self._upkeep.look_for_losses(place)
        self._save(link._replace(held=gone, held_at=self._latest_change(), is_unproven=True, quiet=()))
        return "missing"

    def _linked_before(self) -> str | None:
        before = self._round.links.get(self._folder)
        return before and before.real

    def _freeze_unreadable(self, local: LocalFiles) -> None:
        for file, why in local.unreadable.items():
            self._refuse(file, why)
        if local.is_cut_short:
            message = say(
                "{path} has too many files, or a folder that cannot be read, so only a part of it is synced.",
                path=self._shown,
            )
            self._notice("refused", message)

    def _base(self, ours: dict[str, str]) -> dict[str, str]:
        link = self._link
        base = dict(link.base)
        if link.is_unproven:
            base = {file: key for file, key in base.items() if ours.get(file) == key}
        # The last round was killed while these files were written.
        base |= {file: theirs for file, (written, theirs) in link.arriving.items() if ours.get(file, "") == written}
        return _present(base)

    def _freeze_misfits(self, changed: set[str], ours: dict[str, str], base: dict[str, str]) -> None:
        """Refuse the new files for whose names the other side has no room."""
        here, tree = names.Names(other_name(file, self._place) for file in ours), self._round.tree
        is_deleting = any(base.get(file) == ours[file] for file in changed - self._theirs.keys())
        for file in sorted(changed):
            problem = None
            if file not in ours:
                if self._theirs[file] != base.get(file):
                    name = other_name(file, self._place)
                    problem = names.length_problem(self._place.path_of(name)) or here.admit(name)
                # A note that was renamed only in case fits once its old name has gone.
                self._round.needs_another |= bool(problem) and is_deleting
            elif file not in self._theirs and not (problem := names.name_problem(file)):
                problem = (
                    None if tree.has_room_for(f"{self._folder}/{file}") else say("a file and a folder have one name.")
                )
            if problem:
                self._refuse(file, problem)

    def _versions(self, files: set[str], base: dict[str, str], local: LocalFiles) -> dict[str, Versions]:
        entries = self._round.tree.below(self._folder)
        if sum(entries[file].size for file in files & self._theirs.keys()) > _MOST_ARRIVING:
            size = _MOST_ARRIVING // MIB
            raise UserError(
                say("{folder} in the repository holds more than {size} MiB.", folder=self._folder, size=size)
            )
        contents = self._round.clone.contents(
            side[file] for side in (base, self._theirs) for file in files & side.keys()
        )
        return {
            file: Versions(
                contents.get(base.get(file, "")),
                local.contents.get(file),
                contents[self._theirs[file]] if file in self._theirs else None,
            )
            for file in sorted(files)
        }

    def _hold_losses(self, versions: dict[str, Versions], ours: dict[str, str]) -> tuple[State, int]:
        """Freeze the removals that may not leave yet. Return the store's state, and the newest change judged."""
        place, upkeep, link = self._place, self._upkeep, self._link
        edits = {
            file: FileEdit(other_name(file, place), one.base, one.ours)
            for file, one in versions.items()
            if one.ours != one.base and link.accepted.get(file) != ours.get(file, "")
        }
        self._link = link._replace(held={})
        self._history.record(place)
        change = self._latest_change()
        if not (removing := [file for file, edit in edits.items() if takes_text_away(edit.before, edit.after)]):
            return "synced", change
        self._require_recorded(edits.values())
        if not self._round.waits_for_quiet:
            upkeep.losses.judge_now(place)
        elif upkeep.losses.judge(place):
            self._frozen.update(removing)
            return "settling", change
        held, reason = held_back(upkeep, place, link, edits, is_emptied=not ours)
        if reason is None:
            return "synced", change
        self._frozen |= held
        self._link = link._replace(held={file: ours.get(file, "") for file in held}, held_at=change)
        self._hold("loss", reason)
        return "held", change

    def _latest_change(self) -> int:
        return next((change.id for change in self._history.changes(self._place, limit=1)), 0)

    def _require_recorded(self, edits: Iterable[FileEdit]) -> None:
        """Raise Stale unless what is about to be judged is what was read."""
        heads = self._history.heads(self._place) if self._history.is_on else {}
        for edit in edits:
            head = heads.get(edit.file)
            if head and (head.hash if head.present else None) != (None if edit.after is None else digest(edit.after)):
                raise Stale(say("{path} changed meanwhile, so it was left as it is. Try again.", path=edit.file))

    def _take_in(self, merged: dict[str, bytes | None], local: LocalFiles, conflicts: list[str]) -> None:
        """Write the merged files to the store, as one change in the name of the machines that they came from."""
        place, round_ = self._place, self._round
        if not (arriving := {file: data for file, data in merged.items() if data != local.contents.get(file)}):
            return
        authors = round_.clone.authors(round_.tree, self._folder)
        oldest = min((author.time for author in authors.values()), default=time.time())
        authors = {file: authors[file] for file in arriving if file in authors}
        machine = ", ".join(sorted({author.name for author in authors.values()})) or "sync"
        # A machine judges its removals before it sends them. Nobody has judged those that were committed by hand.
        is_unjudged = any(
            author.is_person and takes_text_away(local.contents.get(file), arriving[file])
            for file, author in authors.items()
        )
        if place.project and is_kept(place, round_.machine.homes) and not os.path.isdir(place.real):
            round_.machine.registry.add_store(place.project.id, os.path.basename(place.path))
        found = [
            Conflict(place.real, other_name(file, place), machine, time.time(), self._theirs.get(file, ""))
            for file in conflicts
        ]
        with self._history.holding(place):
            respell_folders(place, arriving.keys() - local.contents.keys())
            draft = self._upkeep.draft(place)
            for file, data in arriving.items():
                if draft.read(name := other_name(file, place)) != local.contents.get(file):
                    raise Stale(say("{path} changed meanwhile, so it was left as it is. Try again.", path=name))
                draft.write(name, data)
                if file not in local.contents and _id(data) == self._theirs.get(file):  # An old note must not look new.
                    draft.ages[name] = min(authors[file].time if file in authors else oldest, time.time())
            noted = {file: (_id(data), self._theirs.get(file, "")) for file, data in arriving.items()}
            self._save(
                self._link._replace(arriving=noted), {f"{CONFLICTS}{one.real}\0{one.file}": one for one in found}
            )
            self._history.apply_held(draft, "commit" if is_unjudged else "sync", machine)
        round_.received += len(arriving)
        if is_unjudged and not round_.waits_for_quiet:  # The running app judges by itself, and shows the alert.
            self._report_new_losses()

    def _report_new_losses(self) -> None:
        place, known = self._place, {loss.id for loss in self._upkeep.open_losses(self._place)}
        self._upkeep.losses.judge_now(place)
        for loss in (one for one in self._upkeep.open_losses(place) if one.id not in known):
            message = say(
                "{path} lost memory through a commit in the repository. {what} `engramory restore {store} --loss` "
                "brings it back on every machine.",
                path=self._shown,
                what=describe(loss, place),
                store=for_shell(place.path),
            )
            self._notice("alert", message)

    def _leaving(self, merged: dict[str, bytes | None]) -> dict[str, bytes | None]:
        """Return the files to send. Those with a secret stay, and are named."""
        leaving = {}
        for file, data in merged.items():
            if _id(data) == self._theirs.get(file, ""):
                continue
            if data is not None and (secret := names.secret_in(data) or names.secret_in(file.encode())):
                name = other_name(file, self._place)
                message = say(
                    "{file} is held back, because line {line} seems to hold a secret ({kind}). Take it out to sync it.",
                    file=without_secrets(shorten(self._place.path_of(name))),
                    line=secret.line,
                    kind=secret.kind,
                )
                self._notice("secret", message, without_secrets(name))
            else:
                leaving[file] = data
        return leaving

    def _finish(self, leaving: dict[str, bytes | None], change: int, is_settled: bool) -> None:
        """Save the link, and hand the round what leaves together with the link that holds once it has."""
        round_, link = self._round, self._link
        folder_id = round_.tree.folder_ids.get(self._folder)
        if not leaving:
            self.is_same = is_settled and all(one.code == "refused" for one in self.notices)
            # A file that could not be read may become readable without the fingerprint changing.
            can_rest = is_settled and self._fingerprint and all(one.code == "secret" for one in self.notices)
            quiet = (self._fingerprint, folder_id) if can_rest and folder_id else ()
            link = link._replace(change=change, accepted={}, quiet=quiet, notices=self.notices if quiet else ())
        if folder_id:
            self._save(link)
        if leaving:
            base = _present({**link.base, **{file: _id(data) for file, data in leaving.items()}})
            round_.once_pushed[links.PREFIX + self._folder] = link._replace(
                base=base, change=change, accepted={}
            ).stored()
            round_.outgoing |= {f"{self._folder}/{file}": data for file, data in leaving.items()}
            if f"{self._folder}/{STORE_MARK}" not in round_.tree.files:
                round_.outgoing[f"{self._folder}/{STORE_MARK}"] = b""
            round_.sent += len(leaving)

    def _save(self, link: links.Link, others: dict[str, Conflict] | None = None) -> None:
        self._round.machine.state.put({links.PREFIX + self._folder: link.stored(), **(others or {})})
        self._round.links[self._folder] = link

    def _hold(self, code: Code, reason: Message) -> None:
        message = say(
            "{path} seems to have lost memory, and that is not sent. {what} `engramory sync restore {store}` brings it "
            "back, and `engramory sync accept {store}` removes it on every machine.",
            path=self._shown,
            what=reason,
            store=for_shell(self._place.path),
        )
        self._notice(code, message)

    def _refuse(self, file: str, why: Message) -> None:
        self._frozen.add(file)
        if len(self.notices) < _MOST_REFUSALS:
            message = say("{file} of {path} is not synced: {why}", file=file, path=self._shown, why=why)
            self._notice("refused", message, file)

    def _notice(self, code: Code, message: Message, file: str = "") -> None:
        self.notices.append(Notice(code, message, self._place.path, file))

    @property
    def _shown(self) -> str:
        return shorten(self._place.path)


def _id(data: bytes | None) -> str:
    return "" if data is None else blob_id(data)


def _present(ids: dict[str, str]) -> dict[str, str]:
    return {file: key for file, key in ids.items() if key}
