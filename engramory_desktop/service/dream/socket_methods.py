"""The socket's methods for Dream. The project or character always comes from the caller's conversation."""

import contextlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from engramory_desktop.db.sessions import Session
from engramory_desktop.dream.ledger import EDITABLE, MOVES, Move, Query
from engramory_desktop.dream.plans import with_plan_paths
from engramory_desktop.dream.projects import is_character
from engramory_desktop.dream.ranking import recall
from engramory_desktop.dream.records import (
    FLAG,
    KINDS,
    STATUSES,
    Check,
    fields,
    listing,
    one_of,
    project_of,
    text,
    whole,
    with_path,
)
from engramory_desktop.ipc.jsonrpc import Method
from engramory_desktop.messages import Refusal
from engramory_desktop.service.agents.calls import directory, identifier
from engramory_desktop.service.agents.resolving import PAUSED_REFUSAL, CallResolver
from engramory_desktop.service.agents.socket_methods import Params, caller_of
from engramory_desktop.service.dream.runs import DreamRuns

Handler = Callable[[Params, str, Session], object]


def _as_given(value: object, name: str) -> None:
    """Accept any value here. It is checked later, as part of the whole record."""


_CALLER = dict.fromkeys(("host", "cwd", "env", "profile", "preset"), _as_given)
_TARGET = {"id": text(200), "expectedRevision": whole(0)}
_KINDS = {"kinds": listing(len(KINDS), one_of(KINDS))}
_STATUS_SECONDS = 0.5  # For finding out which projects have moved.
_CREATED = ("title", "content", "kind", "tags", "exceptions", "evidence", "expiresAt", "procedure", "source")


def dream_methods(resolver: CallResolver, runs: DreamRuns) -> dict[str, Method]:
    ledger, plans, controls = runs.ledger, runs.plans, runs.controls

    def admitted(params: Params, *, writes: bool) -> tuple[str, Session]:
        """Return the path of the session's project, and the session. Refuses one that may not use the records."""
        unknown = Session(params["sessionId"], str(params.get("host", "")).lower(), None)
        session = runs.intake.session(unknown.id) or unknown
        caller = caller_of({**params, "host": session.host or "socket"})
        call = resolver.resolve(caller._replace(cwd=caller.cwd or directory(session.cwd)))
        if refusal := call.refusal(writes=writes):
            raise refusal
        path, is_paused = runs.intake.workplace(call, session)
        if is_paused:
            raise Refusal("PAUSED", PAUSED_REFUSAL)
        resolver.note_memory_given(call)
        return path, session

    def method(
        handler: Handler, needed: Mapping[str, Check], optional: Mapping[str, Check], *, writes: bool = True
    ) -> Method:
        check = fields({"sessionId": text(256), **needed}, {**_CALLER, **optional})

        def call(params: Params) -> object:
            params = {key: value for key, value in params.items() if value is not None or key == "expiresAt"}
            check(params, "The request")
            project, session = admitted(params, writes=writes)
            return _as_shown(handler(params, project, session), runs.projects.shown_paths(project))

        return call

    def overview(project: str | None, session: Session | None, *, is_open: bool = True) -> dict[str, object]:
        settings, dreams = controls.settings, plans.listed(project) if is_open else []
        records = ledger.find(Query(project, limit=-1)) if is_open else []
        if project is None:
            paths = {*map(project_of, records), *(plan.get("projectId", "") for plan in dreams)}
            hidden = {path for path in paths if is_character(path) or runs.projects.is_paused(path)}
            records = [record for record in records if project_of(record) not in hidden]
            dreams = [plan for plan in dreams if plan.get("projectId") not in hidden]
        routes = (
            settings.resolve(own, session and session.model) for own in (settings.observe_model, settings.dream_model)
        )
        return {
            "settings": controls.spelt(),
            "records": records,
            "dreams": dreams,
            "runningDreams": sorted({*plans.running()} & {plan["id"] for plan in dreams}),
            "projectId": project or None,
            "storageFailed": runs.storage.storage_failed,
            "aiAvailable": any(routes),
        }

    def status(params: Params) -> object:
        if params.get("sessionId") is None:
            runs.projects.adopt_all(_STATUS_SECONDS)
            call = resolver.resolve(caller_of({**params, "host": identifier(params.get("host")) or "socket"}))
            # In social mode the caller could be a guest's conversation. A character's is given no one else's records.
            is_open = not (call.app_settings.is_social_anywhere or call.character)
            return _as_shown(overview(None, None, is_open=is_open), runs.projects.shown_paths())
        return method(lambda _, project, session: overview(project, session), {}, {}, writes=False)(params)

    def update_settings(params: Params) -> object:
        fields({"expectedRevision": whole(0), "settings": _as_given}, {**_CALLER, "sessionId": _as_given})(
            params, "The request"
        )
        if not isinstance(params["settings"], dict):
            raise Refusal("INVALID", "settings must be an object.")
        if params.get("sessionId") is not None:
            text(256)(params["sessionId"], "sessionId")
            admitted(params, writes=True)
        return controls.switch(params["settings"], params["expectedRevision"])

    def find(params: Params, project: str, _: Session) -> object:
        narrowing = {key: params[key] for key in ("kinds", "statuses", "limit", "offset") if key in params}
        return ledger.find(Query(_scope(params, project), params.get("query", ""), **narrowing))

    def recall_records(params: Params, project: str, _: Session) -> object:
        return recall(runs.storage, project, params.get("query", "").strip() or None, params.get("kinds", ()))

    def create(params: Params, project: str, _: Session) -> object:
        if not (project or params.get("global")):
            raise Refusal("SCOPE", "This session has no project. Pass global: true for a global record.")
        if params.get("source") in ("memory", "dream") and params.get("evidence"):
            raise Refusal("INVALID", "Only Dream itself writes records of that source.")
        return ledger.create(_scope(params, project), _among(params, _CREATED))

    def update(params: Params, project: str, _: Session) -> object:
        return ledger.update(params["id"], _among(params, EDITABLE), params["expectedRevision"], project)

    def remove(params: Params, project: str, _: Session) -> object:
        ledger.remove(params["id"], params["expectedRevision"], project)
        with contextlib.suppress(Refusal):  # The record is gone either way, and `storageFailed` tells of this.
            runs.storage.purge()
        return {"id": params["id"]}

    def on_target(act: Callable[[str, int, str], object]) -> Method:
        return method(lambda params, project, _: act(params["id"], params["expectedRevision"], project), _TARGET, {})

    paging = {"limit": whole(1, 100), "offset": whole(0), "statuses": listing(len(STATUSES), one_of(STATUSES))}
    moves: dict[Move, Method] = {move: on_target(partial(ledger.move, move)) for move in MOVES}
    return {
        "status": status,
        "settings.update": update_settings,
        "records.list": method(find, {}, {"query": text(200, 0), "global": FLAG, **_KINDS, **paging}, writes=False),
        "records.recall": method(recall_records, {}, {"query": text(2**25, 0), **_KINDS}, writes=False),
        "records.create": method(create, {}, {"global": FLAG, **dict.fromkeys(_CREATED, _as_given)}),
        "records.update": method(update, _TARGET, dict.fromkeys(EDITABLE, _as_given)),
        "records.remove": method(remove, _TARGET, {}),
        **{f"records.{move}": call for move, call in moves.items()},
        "dream.run": method(lambda _, project, session: runs.run(project, session), {}, {}),
        "dream.preview": method(lambda _, project, session: runs.preview(project, session), {}, {}),
        "dream.apply": on_target(plans.apply),
        "dream.cancel": on_target(plans.cancel),
    }


def _scope(params: Params, project: str) -> str:
    """Return the path that a request is about. A character has only its own records, even if it asks for `global`."""
    return "" if params.get("global") and not is_character(project) else project


def _as_shown(result: object, shown_path: Callable[[str], str]) -> object:
    """Return a method's result with the paths that its caller should see, in each record and plan that it holds."""
    if isinstance(result, list):
        return [_as_shown(one, shown_path) for one in result]
    if not isinstance(result, dict):
        return result
    if "scope" in result:
        return with_path(result, shown_path)
    if "snapshot" in result:
        return with_plan_paths(result, shown_path)
    return result | {key: _as_shown(result[key], shown_path) for key in ("records", "dreams") if key in result}


def _among(params: Params, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: params[key] for key in keys if key in params}
