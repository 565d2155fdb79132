import json

import pytest

from tests.support.dream_model import Raw, merging


@pytest.fixture
def run(sandbox):
    sandbox.env["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

    def run(*arguments, fails=0):
        done = sandbox.run("engramory", *arguments)
        assert (done.returncode, "Traceback" in done.stderr) == (fails, False), done.stderr
        return done.stderr if fails else json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


def test_a_record_from_adding_to_removing(rig, run):
    added = run("records", "add", "--title", "鹭", "--content", "zugzwang", "--expires", "2099-01-01", "--json")
    start = added["id"][:8]
    assert (rig.records(), run("records", "list", "--global")) == ([added], "No records.\n")
    edited = run("records", "edit", start, "--tag", "bird", "--expires", "never", "--json")
    assert (edited["tags"], "expiresAt" in edited) == (["bird"], False)
    assert "project-fact, active, global" in run("records", "promote", start)
    assert "revoked" in run("records", "revoke", start)
    run("records", "remove", start)
    assert rig.files_with("ugzwang") == []
    assert "was removed" in run("records", "revoke", added["id"], fails=1)


def test_candidates_are_accepted_or_rejected_within_their_project(rig, run):
    first, second = (rig.store(status="candidate")["id"] for _ in range(2))
    assert "no such record" in run("records", "accept", first, "--global", fails=1)
    run("records", "accept", first, "--project", ".")
    run("records", "reject", second)
    assert [record["status"] for record in run("records", "list", "heron", "--json")["records"]] == [
        "rejected",
        "active",
    ]


def test_an_export_holds_every_record_whole(rig, run):
    rig.learn()
    rig.store("鹭", content="One\n# Two", status="revoked", expiresAt=2**53)
    rig.create(kind="lesson", procedure={"origin": "instruction", "goal": "G", "steps": ["Look", "Leap"]})
    assert json.loads(run("records", "export"))["records"] == rig.records()
    text = run("records", "export", "--format", "markdown")
    for part in (f"## {rig.project}", "### 鹭", "> One\n> # Two", "- steps: Look; Leap", "- quote: “Heron is our"):
        assert part in text


def test_plans_are_previewed_applied_and_cancelled(rig, model, run):
    model.script += [merging(rig.create(), rig.create()), Raw({}, 429)]
    plan = run("dream", "preview", "--json")
    assert len(rig.records()) == 2
    assert "applied, with 1 merge." in run("dream", "apply", plan["id"][:8])
    rig.create()
    assert "rate limit" in run("dream", "run", fails=1)
    assert "cancelled" in run("dream", "cancel", rig.call("dream.preview")["id"])
    rig.sandbox.configure()
    assert "No model is picked" in run("dream", "run", "--global", fails=1)
