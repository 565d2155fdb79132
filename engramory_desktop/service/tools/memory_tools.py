"""Implements the memory tools, which let an agent use the stores of its own conversation and no others."""

import os
from collections.abc import Iterator
from datetime import date

from engramory_desktop.dream.sameness import Forgotten
from engramory_desktop.files.reading import as_text
from engramory_desktop.messages import Refusal
from engramory_desktop.recall.opening import files_at_address, files_like_address
from engramory_desktop.recall.terms import telling_terms
from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.service.agents.context import owners_context, skill_for
from engramory_desktop.service.agents.requests import AgentRequests
from engramory_desktop.service.agents.resolving import ResolvedCall
from engramory_desktop.service.dream.forgetting import DreamForgetting
from engramory_desktop.service.dream.searching import ConversationRecords
from engramory_desktop.service.search import as_results
from engramory_desktop.service.stores.scans import scanned
from engramory_desktop.service.upkeep import Upkeep
from engramory_desktop.store.contents.retired import is_retired
from engramory_desktop.store.creating import new_index
from engramory_desktop.store.edits import read_file
from engramory_desktop.store.fields import body_of, read_fields
from engramory_desktop.store.model import Index, Note, Place, Store
from engramory_desktop.upkeep.compaction.plan import Compaction, StepName, first_useful_step, plan_compaction
from engramory_desktop.upkeep.doctor.schema_checks import faults_for_type, label_faults
from engramory_desktop.upkeep.draft import Draft
from engramory_desktop.upkeep.editing.forget_in_store import TraceRemover
from engramory_desktop.upkeep.editing.note_names import candidates, notes_named
from engramory_desktop.upkeep.editing.saving import Fact, SaveResult, checked, namesakes, require_writable, save

RESULTS = 20
_RESULTS_WITH_RETIRED = 50  # Retired notes are dropped from the results, so more are looked for.
_TWIN_SHARE = 0.6  # Two notes may be twins if their names and descriptions share this part of their words.
_NO_STORE = "This conversation has no store."
Reply = dict[str, object]


class MemoryTools:
    """One method for each tool. They report failure with UserError, usually its subclass Refusal."""

    def __init__(self, requests: AgentRequests, upkeep: Upkeep) -> None:
        self._requests = requests
        self._upkeep = upkeep

    def context(self, caller: Caller) -> str:
        call = self._admit(caller, writes=False)
        texts = skill_for(call, was_asked_for=True), owners_context(call, was_asked_for=True)
        return "\n\n".join(filter(None, texts))

    def search(self, caller: Caller, query: str) -> Reply:
        call = self._admit(caller, writes=False)
        records = ConversationRecords(self._requests.intake(), call)
        found = self._upkeep.search.find_afresh(query, _places(call), _RESULTS_WITH_RETIRED, records.matching)
        return {"results": as_results([hit for hit in found if not is_retired(hit.file)][:RESULTS], _places(call))}

    def read(self, caller: Caller, name: str) -> Reply:
        """Read a note or an index. If none has the name, a record that the search gave may have it."""
        call = self._admit(caller, writes=False)
        if not (files := _files_to_read(_places(call), name)):
            if record := ConversationRecords(self._requests.intake(), call).named(name):
                return {"store": "", "file": "", "text": record["content"], "record": record["id"]}
            raise _no_such_note(name)
        (place, file), *others = files
        reply: Reply = {"store": place.path, "file": file, "text": as_text(read_file(place.real, file) or b"")}
        self._requests.uses().add("read", [(place.real, file)])
        if others:
            paths = ", ".join(other.path_of(its_file) for other, its_file in others[:RESULTS])
            reply["notice"] = f"Other notes have this name too. To read one, give its full path: {paths}"
        return reply

    def forget(self, caller: Caller, name: str) -> Reply:
        """Delete a note, and revoke Dream's records that say the same. If no note has the name, a record may."""
        call = self._admit(caller, writes=True)
        dream = DreamForgetting(self._requests.intake(), call)
        found = next(_named_in_each([scanned(place) for place in _places(call)], name), None)
        if found is None:
            return dream.by_name(name, _no_such_note(name))
        place, (note, *others) = found
        if name != note.file and any(other.name == note.name and other.day != note.day for other in others):
            files = ", ".join(one.file for one in (note, *others))
            raise Refusal("INVALID", f"Notes of several days have this name. Give one of their files: {files}.")
        require_writable(place, note.file)
        contents: list[bytes] = []

        def remove(draft: Draft) -> None:
            contents.append(draft.read(note.file) or b"")
            TraceRemover(draft, {note.file: [contents[-1]]}).remove_from_store(note.file)

        self._upkeep.change(place, remove, "remove", caller.host)
        forgotten = Forgotten(note.name, note.description, body_of(as_text(contents[-1])))
        return {"store": place.path, "file": note.file} | dream.after_note(forgotten)

    def save(self, caller: Caller, given: Fact) -> Reply:
        """Save a note with its pointer, and return the reply with any notices for the agent."""
        call = self._admit(caller, writes=True)
        fact, places, notices = checked(given._replace(scope=_scope(given.scope))), _places(call), []
        place = _store_for(call, fact)
        if fact.scope == "repo" and place.kind == "global":
            fact = fact._replace(scope="")
            notices.append("This folder is no project, so the note is in the global store. It should name its project.")
        outcomes: list[SaveResult] = []

        def write(draft: Draft) -> None:
            if draft.read(place.index_name) is None:
                draft.write(place.index_name, new_index(call.language == "zh", call.settings.companion))
            outcomes.append(save(draft, fact, date.today()))

        self._upkeep.change(place, write, "save", caller.host)
        saved = outcomes[-1]
        notices += [*_about_namesake(saved), *_about_index(place, saved)]
        if about_global := _about_global_store(call, place, saved, fact):
            notices.append(about_global)
        elif saved.namesake is None:
            notices += _about_twins(places, place, saved.file, fact)
        if faults_for_type(saved.file, fact.type, tuple(label_faults(saved.file, fact.body))):
            notices.append(f'A {fact.type} note needs a "Why:" and a "How to apply:" line. Save it again with both.')
        reply: Reply = {"store": place.path, "file": saved.file, "indexed": saved.indexed}
        if saved.replaced:
            reply["replaced"] = True
        return reply | {"notice": " ".join(notices)} if notices else reply

    def compact(self, caller: Caller, scope: str) -> Reply:
        """Compact the fullest index in the scope. Archiving the coldest notes is left to the user."""
        call = self._admit(caller, writes=True)
        stores = map(scanned, _in_scope(call, _scope(scope)) or _places(call))
        if not (indexed := [store for store in stores if store.has_index]):
            raise Refusal("NOT_FOUND", "There is no index to compact.")
        place, plans = max(indexed, key=lambda store: store.fullness).place, list[Compaction]()
        self._upkeep.change(
            place, lambda draft: plans.append(plan_compaction(draft, {"archive": False})), "compact", caller.host
        )
        plan = plans[-1]
        steps = [
            {"step": step.name, "count": step.count, "summary": str(step.summary)} for step in plan.steps if step.ticked
        ]
        reply: Reply = {"store": place.path, "steps": steps, "before": _size(plan.before), "after": _size(plan.after)}
        if plan.after.state == "ok":
            return reply
        return reply | {"notice": _how_to_make_room(next((step.name for step in plan.steps if not step.ticked), None))}

    def _admit(self, caller: Caller, *, writes: bool) -> ResolvedCall:
        """Resolve the call, and refuse it if the caller is a guest, or a reader that wants to write."""
        call = self._requests.begin(caller)
        if refusal := call.refusal(writes=writes):
            raise refusal
        if not _places(call):
            raise Refusal("NOT_FOUND", _NO_STORE)
        self._requests.resolver.note_memory_given(call)
        return call


def _places(call: ResolvedCall) -> list[Place]:
    return call.stores.local().all()


def _in_scope(call: ResolvedCall, scope: str) -> list[Place]:
    """Return the stores that a scope names. An empty scope names all of them."""
    stores = call.stores.local()
    if scope == "repo":
        return [*stores.project]
    return stores._replace(project=()).all() if scope == "global" else stores.all()


def _store_for(call: ResolvedCall, fact: Fact) -> Place:
    """Choose the store to save in. A known note is updated where it is, and a project's fact stays in its project."""
    holding = (place for place in _in_scope(call, fact.scope) if namesakes(fact, scanned(place)))
    place = next(holding, None)
    if place is None:
        is_for_project = fact.scope == "repo" or (not fact.scope and fact.type == "project")
    else:
        is_for_project = place.kind == "global" and not fact.scope and _holds_as_projects_fact(place, fact)
    if is_for_project:
        place = call.store_for_new_facts()
    if (place := place or call.stores.local().general) is None:
        raise Refusal("NOT_FOUND", _NO_STORE)
    return place


def _holds_as_projects_fact(place: Place, fact: Fact) -> bool:
    """Say whether the store's note of this name has `scope: repo`.

    Earlier releases saved such notes in the global store. One may be any project's, so another must not replace it.
    """
    texts = (as_text(read_file(place.real, note.file) or b"") for note in namesakes(fact, scanned(place)))
    return any(read_fields(text).values.get("scope") == "repo" for text in texts)


def _scope(given: str) -> str:
    if (scope := given.strip().lower()) not in ("", "global", "repo"):
        raise Refusal("INVALID", 'The scope must be "global" or "repo".')
    return scope


def _files_to_read(places: list[Place], name: str) -> list[tuple[Place, str]]:
    """Find every file that a name or a pointer could mean, the best match first."""
    if found := files_at_address(places, name):
        return found
    stores = [scanned(place) for place in places]
    named = [(place, note.file) for place, notes in _named_in_each(stores, name) for note in notes]
    return named or files_like_address(stores, name)


def _named_in_each(stores: list[Store], name: str) -> Iterator[tuple[Place, list[Note]]]:
    """Yield the notes of a name from each store that has some, and after those the archived ones."""
    for archived in (False, True):
        for store in stores:
            inside = name.removeprefix(store.place.path + os.sep).removeprefix("./")[:1_000]
            if notes := notes_named(inside, store.archive if archived else candidates(store, inside)):
                yield store.place, notes


def _no_such_note(name: str) -> Refusal:
    return Refusal("NOT_FOUND", f"There is no note named {name[:120]!r}. memory_search gives the names.")


def _size(gauge: Index) -> Reply:
    return {"lines": gauge.size.lines, "bytes": gauge.size.bytes, "state": gauge.state}


def _about_namesake(saved: SaveResult) -> list[str]:
    if saved.replaced:
        return [
            f"This replaced the earlier text of {saved.file}. If that was another fact, tell the user, who can "
            "restore it from History, and save this one under another name."
        ]
    if other := saved.namesake:
        return [f"This is a new note, because {other.file} is about {other.day}. To replace that one, give its date."]
    return []


def _about_global_store(call: ResolvedCall, place: Place, saved: SaveResult, fact: Fact) -> str | None:
    """Return a notice if the global store seems to hold a project's fact under this name, which every project gets."""
    general = call.stores.local().general
    if call.project is None or general is None or general.kind != "global":
        return None
    if place.real == general.real:
        if fact.scope or fact.type != "project":
            return None
        return (
            'Every project gets this note. If it holds only in this one, save it again with scope "repo", and forget '
            f"{place.path_of(saved.file)}."
        )
    if saved.replaced or not (others := namesakes(fact, scanned(general))):
        return None
    return (
        f"It may be a twin of {general.path_of(others[0].file)}, which every project gets. Read that note, and forget "
        "it by that full path only if it is about this project alone."
    )


def _about_index(place: Place, saved: SaveResult) -> list[str]:
    if saved.obstacle:
        pointer = "its pointer is as it was" if saved.indexed else "it has no pointer yet"
        advice = "Tell the user."
        if saved.is_full:
            advice = f"{_how_to_make_room(first_useful_step(scanned(place)))} Then save this note again."
        return [f"The note is saved, but {pointer}: {place.index_path} {saved.obstacle}. {advice}"]
    if (store := scanned(place)).gauge.state != "ok":
        return [f"The index is nearly full. {_how_to_make_room(first_useful_step(store))}"]
    return []


def _how_to_make_room(step: StepName | None) -> str:
    """Advise an agent by the mildest step that would help. `memory_compact` is named only if it would do something."""
    if step in ("tidy", "shorten", "fold"):
        return "Compact it soon, with memory_compact."
    advice = "To make more room, merge twins and forget what is wrong"
    if step == "archive":
        return f"{advice}, or ask the user to archive notes in Engramory."
    if step == "archive-personal":
        return f"Only protected notes remain. {advice}, or ask the user to archive some in Engramory."
    return f"Only protected notes and lines that cannot be moved remain. {advice}."


def _about_twins(places: list[Place], own: Place, file: str, fact: Fact) -> list[str]:
    """Return a notice if another note seems to say the same as the one that was saved."""

    def words(note: Note | Fact) -> set[str]:
        return {term[:5] for term in telling_terms(f"{note.name[:200]} {note.description[:1_000]}")}

    ours, best = words(fact), (0.0, "")
    for store in map(scanned, places):
        for note in (*store.notes, *(old for old in store.archive if not is_retired(old.file))):
            if (store.place, note.file) != (own, file) and (shared := len(ours & (theirs := words(note)))):
                best = max(best, (2 * shared / (len(ours) + len(theirs)), store.place.path_of(note.file)))
    share, twin = best
    return [f"It may be a twin of {twin}. If so, keep one and forget the other."] if share >= _TWIN_SHARE else []
