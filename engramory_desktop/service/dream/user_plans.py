"""What the user can do with Dream's plans for merging records, from the window and the command line alike."""

from typing import NamedTuple

from engramory_desktop.dream.outcomes import describe, latest_runs
from engramory_desktop.dream.plans import Plan, with_plan_paths
from engramory_desktop.messages import Message
from engramory_desktop.service.dream.runs import DreamRuns


class PlanPreview(NamedTuple):
    plan: Plan
    outcome: Message  # How the call to the model went.


class DreamPlans:
    """Finds, applies and cancels plans. `DreamRuns` makes them."""

    def __init__(self, runs: DreamRuns) -> None:
        self._runs, self._plans = runs, runs.plans

    def listed(self, project: str | None) -> list[Plan]:
        """List the plans of one project, or all plans if `project` is None."""
        return self._plans.listed(project)

    def as_seen_from(self, project: str | None, plan: Plan) -> Plan:
        """Return the plan with the paths that someone who works in this checkout should see."""
        return with_plan_paths(plan, self._runs.projects.shown_paths(project))

    def get(self, plan_id: str) -> Plan:
        """Return one plan. Raises `Refusal` if there is none."""
        return self._plans.get(plan_id)

    def preview(self, project: str) -> PlanPreview:
        """Ask the model for a plan, and say how that went. A plan that proposes nothing is closed at once."""
        plan = self._runs.preview(project)
        run = next(run for run in latest_runs(self._runs.storage) if run.purpose == "dream" and run.project == project)
        if plan["status"] == "preview" and not plan["proposals"]:
            plan = self._plans.end(plan["id"], "noop")
        return PlanPreview(plan, describe(run.outcome, run.detail))

    def apply(self, plan: Plan) -> Plan:
        """Carry out a plan. Raises `Refusal` if the plan or its records have changed since it was read."""
        return self._plans.apply(plan["id"], plan["revision"])

    def cancel(self, plan: Plan) -> Plan:
        """Cancel a plan. Raises `Refusal` if it has changed since it was read."""
        return self._plans.cancel(plan["id"], plan["revision"])

    def discard(self, plan: Plan) -> None:
        """Cancel a plan if it is still open, whatever has happened to it meanwhile."""
        self._plans.end(plan["id"], "cancelled")

    def stop_asking(self, project: str) -> None:
        """Cancel the plans for this project that the model is still working on, except those of a conversation."""
        for plan in map(self._plans.get, self._plans.running()):
            if not plan["sessionId"] and plan.get("projectId", "") == project:
                self.discard(plan)
