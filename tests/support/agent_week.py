"""A week in which Claude Code, Codex and Gemini CLI write to the stores of ten repositories."""

import time

from engramory_desktop.service.agents.calls import Caller
from engramory_desktop.upkeep.editing.saving import Fact
from tests.support.calls import check_call
from tests.support.sandbox import write

HOSTS = {"claude-code": ".claude", "codex": ".codex", "gemini-cli": ".gemini"}
# Each repository starts with one note: its name, description and body.
REPOSITORIES = {
    "shop": ("staging-db", "Staging Postgres listens on port 5432", "Reach it through the bastion host."),
    "billing": ("invoice-rounding", "Round invoice totals half up", "The auditors compare against the ledger."),
    "mobile": ("release-train", "Releases leave on Tuesdays", "The store review takes about two days."),
    "docs-site": ("search-index", "Algolia crawls the site nightly", "A new page is found only the next day."),
    "ingest": ("batch-size", "Load events in batches of 500", "Larger batches time out at the warehouse."),
    "auth": ("session-length", "Sessions expire after twelve hours", "Security asked for that in March."),
    "dashboard": ("chart-library", "Charts are drawn with ECharts", "Recharts was too slow at 10,000 points."),
    "infra": ("state-bucket", "Terraform state lives in the ops bucket", "It is locked through DynamoDB."),
    "mailer": ("bounce-handling", "Hard bounces suppress the address", "Soft ones are retried three times."),
    "cli-tools": ("python-floor", "Support Python 3.10 and later", "Some customers still run Ubuntu 22.04."),
}
RULE = Fact("commit-style", "Write commit subjects in the imperative", "feedback", "No full stop at the end.", "repo")
NEW_FACTS = 8


def text_of(name, description, body):
    return f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n{body}\n"


def line_of(name, description, _):
    return f"- [{name}]({name}.md) — {description}\n"


def store_of(sandbox, repository):
    return sandbox.home / "src" / repository / ".engramory-memory"


def begin(sandbox, service, **settings):
    """The repositories as the user last saw them, with the three agents connected."""
    for repository, first in REPOSITORIES.items():
        store = store_of(sandbox, repository)
        write(store.parent / ".git" / "HEAD", "ref: refs/heads/main\n")
        write(store / f"{first[0]}.md", text_of(*first))
        write(store / "MEMORY.md", "## project\n" + line_of(*first))
    sandbox.configure(projects=[store_of(sandbox, name).parent for name in REPOSITORIES], **settings)
    for host, folder in HOSTS.items():
        (sandbox.home / folder).mkdir(exist_ok=True)
        service.connections.carry_out(service.connections.plan(host, connects=True), reader=False, shares=False)
    for repository in REPOSITORIES:
        service.history.record(service.place_named(str(store_of(sandbox, repository))))


def work(sandbox, service):
    """The agents' writes, through the memory tools and through their own file tools, dated over five days."""

    def caller(host, repository):
        return Caller(host, str(store_of(sandbox, repository).parent), {})

    def rewrite(repository, old, new):
        """As Claude Code does it: the guard is asked, and then the note and the index are written one by one."""
        store = store_of(sandbox, repository)
        for path in (store / f"{REPOSITORIES[repository][0]}.md", store / "MEMORY.md"):
            content = path.read_text("utf-8").replace(old, new)
            check_call(
                service, caller("claude-code", repository), "Write", {"file_path": str(path), "content": content}
            )
            write(path, content)
            service.history.record(service.place_named(str(store)))

    for host, repository in zip(HOSTS, ("billing", "auth", "mailer"), strict=True):
        service.notes.save(caller(host, repository), RULE)
    rewrite("ingest", "500", "2000")
    service.notes.forget(caller("gemini-cli", "docs-site"), "search-index")
    rewrite("mobile", "Tuesdays", "Fridays")
    flaky = "test_refund fails when it runs after midnight UTC", "project", "It compares local dates. Freeze the clock."
    service.notes.save(caller("codex", "billing"), Fact("flaky-refund-test", *flaky))
    rewrite("shop", "5432", "5433")
    rewrite("shop", "5433", "6543")
    with service.history.records.database.writing() as db:
        changes = [number for (number,) in db.execute("SELECT id FROM changes ORDER BY id DESC")]
        for age, number in enumerate(changes):
            db.execute("UPDATE changes SET time = ? WHERE id = ?", (time.time() - min(age, 14) * 31_000, number))
