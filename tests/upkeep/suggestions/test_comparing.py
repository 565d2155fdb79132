import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.projects.places import place_at
from engramory_desktop.settings.schema import Settings
from engramory_desktop.store.model import Note
from engramory_desktop.upkeep.suggestions.comparing import relation
from engramory_desktop.upkeep.suggestions.lookalikes import Lookalikes
from engramory_desktop.upkeep.suggestions.model import ReadNote

OPPOSITE = [
    ("Use npm, not pnpm", "Use pnpm, not npm"),
    ("Use npm", "Use yarn"),
    ("Always use pnpm in this repo, never npm", "Use npm for installing packages, not pnpm"),
    ("Prefer tabs over spaces", "Prefer spaces over tabs"),
    ("Indent with tabs", "Indent with spaces"),
    ("Use httpx instead of requests", "Use requests rather than httpx"),
    ("Always squash commits before merging", "Never squash commits before merging"),
    ("Add a Co-Authored-By line to commits", "Don’t add Co-Authored-By lines to commits"),
    ("Mock the database in tests", "Do not mock the database in tests"),
    ("Use npm not yarn", "Do not use npm or yarn"),
    ("Tests must mock the database", "Tests must not mock the database"),
    ("Use semicolons", "No semicolons"),
    ("The staging database listens on port 5432", "The staging database listens on port 6543"),
    ("The project needs Node 18", "The project needs Node 22"),
    ("Run the linter before the build", "Run the build before the linter"),
    ("Update the changelog before tagging", "Update the changelog after tagging"),
    ("Releases go out on Tuesday", "Releases go out on Thursday"),
    ("Reply in English", "Reply in Chinese"),
    ("The user prefers short answers", "The user prefers detailed answers"),
    ("Deploy the site to Heroku", "Deploy the site to Vercel"),
    ("用 npm，不要用 pnpm", "用 pnpm，不要用 npm"),
    ("使用npm而不是pnpm", "使用pnpm而不是npm"),
    ("回复时使用表情符号", "回复时不要使用表情符号"),
    ("代码注释用中文", "代码注释用英文"),
    ("用户喜欢吃香菜", "用户不喜欢吃香菜"),
    ("测试环境的数据库端口是 5432", "测试环境的数据库端口是 6543"),
    ("Use pnpm, not npm", "用 npm，不要用 pnpm"),
]
AGREEING = [
    ("Use pnpm, not npm", "Always use pnpm instead of npm"),
    ("Use pnpm, not npm", "Use pnpm for package management, never npm"),
    ("Never add Co-Authored-By lines to commits", "Do not add a Co-Authored-By trailer to commit messages"),
    ("Always run the tests before committing", "Run the test suite before every commit"),
    ("Never commit without running the tests", "Always run tests before committing"),
    ("Do not mock the database in tests", "Tests must not mock the database"),
    ("Commit messages must not have emojis", "No emojis in commit messages"),
    ("测试里不要模拟数据库", "不要在测试里模拟数据库"),
    ("Never push directly to main", "Don't push straight to the main branch"),
    ("The user prefers concise answers", "Keep replies short"),
    ("Write commit messages in the imperative mood", "Commit messages use imperative mood"),
    ("Use Conventional Commits for commit messages", "Commit messages follow the Conventional Commits format"),
    ("提交前必须先运行测试", "每次提交代码之前都要跑一遍测试"),
    ("不要直接推送到主分支", "禁止直接推送到 main 分支"),
    ("回复要简洁，不要长篇大论", "回答保持简短，别长篇大论"),
    ("数据库迁移必须可以回滚", "所有数据库迁移都要能回滚"),
]
UNRELATED = [
    ("The staging database is on db1.internal", "The production database is on db2.internal"),
    ("The frontend runs on port 3000", "The backend runs on port 8000"),
    ("The billing service listens on port 8001", "The search service listens on port 8002"),
    ("Use npm for the frontend", "Use pnpm for the backend"),
    ("Use pnpm, not npm", "Use uv, not pip"),
    ("Alice's birthday is on 3 May", "Bob's birthday is on 9 May"),
    ("Round 14 of the review is closed", "Round 15 of the review is closed"),
    ("PR #412 was reviewed and approved", "PR #418 was reviewed and approved"),
    ("Audited at 0061f5c, with no findings", "Audited at 6d291d7, with no findings"),
    ("Standup notes of 2026-03-02", "Standup notes of 2026-03-09"),
    ("The user likes green tea", "The user likes green curry"),
    ("Run the tests before committing", "Run the linter before committing"),
    ("Never force-push to main", "Never commit secrets"),
    ("Write commit messages in English", "Write code comments in Chinese"),
    ("Run unit tests with make test", "Run integration tests with make test-all"),
    ("生产环境的数据库端口是 5432", "测试环境的数据库端口是 6543"),
    ("提交前必须运行测试", "提交前必须格式化代码"),
    ("用户喜欢喝绿茶", "用户喜欢吃火锅"),
    ("第 3 阶段的迁移已完成", "第 4 阶段的迁移已完成"),
]


def read(description, body=None, name="note", kind="feedback"):
    place = place_at("/store", "folder", Settings(), real="/store")
    return ReadNote(place, Note(f"{name}.md", name, description, kind, 0), (body or description).encode())


def found(*notes):
    return [related for _, _, related in Lookalikes(notes).pairs(lambda *_: True)]


@pytest.mark.parametrize(("one", "other"), OPPOSITE)
def test_notes_that_disagree_are_opposite(one, other):
    assert found(read(one), read(other)) == found(read(other), read(one)) == ["opposite"]


@pytest.mark.parametrize(("one", "other"), AGREEING)
def test_one_rule_in_other_words_is_the_same(one, other):
    assert found(read(one), read(other)) == found(read(other), read(one)) == ["same"]


@pytest.mark.parametrize(("one", "other"), UNRELATED)
def test_notes_on_one_pattern_about_different_things_are_unrelated(one, other):
    assert found(read(one), read(other)) == []


def test_the_reasons_for_a_rule_may_differ():
    one = read("Use pnpm, not npm", "Use pnpm for everything.\n\n**Why:** npm rewrote the lockfile last spring.")
    other = read("Use pnpm, never npm", "Install with pnpm.\n**Why:** the workspace protocol only works there.")
    assert relation(one, other) == "same"


def test_a_rule_is_one_whatever_its_story_but_a_topic_is_not():
    stories = "Sam was annoyed on Friday when `pnpm add` was skipped.", "Lockfiles drifted in CI. Try `pnpm install`."
    assert found(*(read("Use pnpm, not npm", story) for story in stories)) == ["same"]
    assert "same" not in found(*(read("Testing conventions", story) for story in stories))


def test_a_contradiction_is_found_in_the_body_under_a_bare_topic():
    assert found(read("Package manager", "Use npm, not pnpm."), read("Package manager", "Use pnpm, not npm.")) == [
        "opposite"
    ]


def test_one_description_over_different_commands_is_not_one_rule():
    one, other = (read("How to run the tests", f"Run the tests with `make {goal}`.") for goal in ("quick", "ci-all"))
    assert relation(one, other) != "same"


def test_copies_make_one_pair_each_and_events_none():
    assert len(found(*(read("Never push directly to main") for _ in range(40)))) == 39
    assert found(*(read("Dinner at the noodle bar", kind="moment") for _ in range(2))) == []


@given(st.text(max_size=80), st.text(max_size=200))
def test_no_note_contradicts_its_own_copy(description, body):
    assert "opposite" not in found(read(description, body), read(description, body))
