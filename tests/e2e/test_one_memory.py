"""One memory for each project, shared by all real hosts, each in its default sandbox and permission mode."""

from tests.e2e.test_tools import RUN, call, connect, outside  # noqa: F401
from tests.support.repositories import make_repository


def test_a_fact_told_to_any_host_is_known_to_all_in_its_repository_and_follows_a_rename(outside):  # noqa: F811
    billing, blog = (make_repository(outside.home / "src" / name) for name in ("billing", "blog"))
    for host in RUN:
        connect(outside, host, *([] if host == "claude-code" else ["--share-claude-memory"]))

    def save(host, repository):
        fact = {"description": f"{host} learned this in {repository.name}", "type": "reference", "body": "A fact."}
        # The same names in both repositories, so that neither can replace the other's unnoticed.
        return RUN[host](
            outside.env, repository, [call(host, "save", name=f"from-{host.replace(' ', '-')}", scope="repo", **fact)]
        )

    def facts_in(model):
        heard = model.heard(0)
        pairs = [(host, name) for host in RUN for name in ("billing", "blog")]
        counts = {(host, name): heard.count(f"{host} learned this in {name}") for host, name in pairs}
        assert max(counts.values()) <= 1
        return {pair for pair, count in counts.items() if count}

    hosts, from_billing = list(RUN), {(host, "billing") for host in RUN}
    with outside.running():
        for position, host in enumerate(hosts):
            assert facts_in(save(host, billing)) == {(earlier, "billing") for earlier in hosts[:position]}
        for position, host in enumerate(hosts):
            assert facts_in(save(host, blog)) == {(earlier, "blog") for earlier in hosts[:position]}
        for host in hosts:
            assert facts_in(RUN[host](outside.env, billing)) == from_billing
    assert not outside.global_store.exists()

    invoices = billing.rename(billing.with_name("invoices"))
    moved = outside.run("engramory", "move", outside.claude_memory(billing), invoices)
    assert moved.returncode == 0, moved.stderr
    assert len([*outside.claude_memory(invoices).glob("from-*.md")]) == len(hosts)
    for host in hosts:
        assert facts_in(RUN[host](outside.env, invoices)) == from_billing
