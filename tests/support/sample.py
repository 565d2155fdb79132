"""The invented stores that the screenshots show."""

import json
import os
import time
from datetime import date, timedelta

from engramory_desktop.dream.outcomes import note_run
from tests.support.sandbox import lines, note, write

SHOP = {
    "user": ["backend-lead", "reads-diffs-first"],
    "feedback": ["check-before-reporting", "no-mocked-database", "one-migration-per-change", "short-commits"],
    "project": ["checkout-rewrite", "holiday-freeze", "refund-rounding", "tax-service-cutover"],
    "reference": ["latency-dashboard", "payment-sandbox", "runbooks"],
}
GLOBAL = {
    "user": ["prefers-tabs", "time-zone", "writes-go-and-python"],
    "feedback": ["ask-before-deleting", "plain-summaries"],
    "reference": ["dotfiles"],
}
CHINESE = {
    "user": ["后端负责人", "先看改动再看说明"],
    "feedback": ["汇报前先核对", "测试不要模拟数据库", "一次改动一个迁移", "提交说明要短"],
    "project": ["结账流程重写", "节日封版", "退款的舍入规则", "税务服务切换"],
    "reference": ["延迟监控面板", "支付沙箱", "值班手册"],
}


def build(sandbox, chinese=False):
    source = sandbox.home / "src"
    projects = [source / name for name in ("shop-api", "blog", "photo-sorter")]
    shop = _store(projects[0] / ".engramory-memory", CHINESE if chinese else SHOP, 206, late=(4, 5, 8))
    write(shop / "retry-budget.md", _dated(note("重试预算" if chinese else "retry-budget", "reference")))
    for name in ("old-ci", "v1-api", "spring-sale"):
        write(shop / "archive" / f"{name}.md", note(name, "project"))
    _store(sandbox.global_store, GLOBAL, 84)
    _store(sandbox.claude_memory(projects[1]), {"project": ["drafts", "rss-feed"]}, 162)
    _store(sandbox.claude_memory(projects[2]), {"feedback": ["never-move-originals"]}, 31)
    for project in projects:
        project.mkdir(parents=True, exist_ok=True)
    write(sandbox.home / ".claude.json", json.dumps({"projects": {str(project): {} for project in projects}}))
    return shop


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
        write(store / f"{name}.md", note(name, kind, str(date.today() + timedelta(days))))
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
    met = note("初次见面" if chinese else "the-day-we-met", "moment", "2026-02-14")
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


def _dated(text):
    return text.replace("\n---\n", "\ncreated: 2026-03-02\nupdated: 2026-03-09\n---\n", 1)


def _store(folder, groups, length, late=()):
    names = [(kind, name) for kind, listed in groups.items() for name in listed]
    for number, (kind, name) in enumerate(names):
        body = (
            "Search for the changed symbol after each edit.\n\n**Why:** an edit once failed without a word.\n\n"
            "**How to apply:** show the hit in the reply."
        )
        moment = time.time() - (600 if number in late else 86400 * (1 + number * 7 % 23))
        os.utime(write(folder / f"{name}.md", _dated(note(name, kind, body))), (moment, moment))
    pointers = [f"- [{name}]({name}.md)\n" for _, name in names]
    early = "".join(pointer for number, pointer in enumerate(pointers) if number not in late)
    prose = lines(
        length - len(names), "- A line of prose that an agent wrote straight into the index, where it takes room, no."
    )
    write(folder / "MEMORY.md", early + prose + "".join(pointers[number] for number in late))
    return folder
