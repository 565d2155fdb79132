"""The invented companion notes, characters and records that the screenshots show. `sample_week` has the stores."""

from datetime import date, timedelta

from engramory_desktop.dream.outcomes import note_run
from tests.support.sandbox import write


def _bare_note(name, kind, day):
    return f"---\nname: {name}\ntype: {kind}\ndate: {day}\n---\n"


def add_companion_notes(store, chinese=False):
    rows = (
        ("upcoming", -2, "job-interview", "面试"),
        ("upcoming", 1, "dentist", "看牙医"),
        ("upcoming", 20, "trip-to-the-coast", "去海边"),
        ("moment", -9, "first-snow", "一起看初雪"),
        ("moment", -40, "burnt-pancakes", "煎糊的松饼"),
    )
    for kind, days, *names in rows:
        name = names[chinese]
        write(store / f"{name}.md", _bare_note(name, kind, date.today() + timedelta(days)))
        write(store / "MEMORY.md", f"- [{name}]({name}.md)\n" + (store / "MEMORY.md").read_text("utf-8"))


def add_characters(sandbox, chinese=False):
    """Add a social character with a life behind it, and one that is not in use yet."""
    name = "小雪" if chinese else "Snow"
    store = write(sandbox.home / ".engramory" / "characters" / name / "MEMORY.md", "").parent
    add_companion_notes(store, chinese)
    birthday = "你的生日" if chinese else "your-birthday"
    first = date.today().replace(year=date.today().year - 28) + timedelta(2)
    write(store / "birthday.md", f"---\nname: {birthday}\ntype: upcoming\ndate: {first}\nrepeat: yearly\n---\n")
    write(store / "MEMORY.md", (store / "MEMORY.md").read_text("utf-8") + f"- [{birthday}](birthday.md)\n")
    met = _bare_note("初次见面" if chinese else "the-day-we-met", "moment", "2026-02-14")
    write(store / "archive" / "2026-02" / "met.md", met)
    for profile in ("web", "snow", "work"):
        write(sandbox.home / ".dsh" / "profiles" / profile / "package.json", "{}")
    write(store.parent / ("大肥鱼" if chinese else "Fish") / "MEMORY.md", "")
    tables = f'[characters."{name}"]\naudience = "social"\nprofiles = ["snow"]\nfolders = ["~/chat/snow"]\n'
    tables += f'[characters."{"大肥鱼" if chinese else "Fish"}"]\n'
    write(sandbox.settings, f"{sandbox.settings.read_text('utf-8')}\n{tables}")


def add_records(service, project, chinese=False):
    rows = (
        (
            "preference",
            "Short commit messages",
            "Wants commit subjects under 50 characters.",
            "提交说明要短",
            "提交说明的标题不超过五十个字符。",
        ),
        (
            "decision",
            "Postgres for the ledger",
            "The ledger moves to Postgres.",
            "账本用 Postgres",
            "账本迁移到 Postgres。",
        ),
        ("activity", "Checkout rewrite", "Is rewriting the checkout.", "结账流程重写", "正在重写结账流程。"),
        ("vocabulary", "Heron", "Heron is the billing job.", "苍鹭", "苍鹭是计费任务。"),
        ("vocabulary", "Heron", "Heron is the nightly job that sends invoices.", "苍鹭", "苍鹭是每晚发送发票的任务。"),
    )
    ledger, last = service.dreaming.ledger, None
    for kind, *texts in rows:
        title, content = texts[2:] if chinese else texts[:2]
        evidence = [{"sessionId": "s", "seq": 1, "kind": "user", "excerpt": content.rstrip(".。")}]
        fields = {"kind": kind, "source": "memory", "title": title, "content": content, "evidence": evidence}
        if last and last["title"] == title:
            fields["supersedes"] = [ledger.update(last["id"], {"status": "superseded"}, 1)["id"]]
        last = ledger.create(str(project), fields | {"status": "candidate" if kind == "decision" else "active"})
    note_run(service.dreaming.storage, "observe", str(project), "reasoning")
    note_run(service.dreaming.storage, "observe", str(project), "learned", 2)
