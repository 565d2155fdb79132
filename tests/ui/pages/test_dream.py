import keyring
import pytest
from keyring.backends.fail import Keyring as NoKeyring

from engramory_desktop.dream.ledger import Query
from engramory_desktop.dream.model import vendors
from tests.support.dream_model import DreamModel, Raw, merging
from tests.support.dream_rig import HERON, Rig
from tests.support.keyring import MemoryKeyring
from tests.support.sample import add_records
from tests.support.sandbox import note, tree, write
from tests.ui.looking import entries, groups, message_box, press, select, shown_dialog, texts


@pytest.fixture(autouse=True)
def ring(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := MemoryKeyring())
    return ring


@pytest.fixture
def model():
    with DreamModel() as model:
        yield model


@pytest.fixture
def page(window):
    window.go_to("dream")
    return window.page("dream")


@pytest.fixture
def dialog(qtbot):
    def dialog(kind):
        qtbot.waitUntil(lambda: shown_dialog(kind) is not None)
        return shown_dialog(kind)

    return dialog


def titles(page):
    return [entry.title for entry in page.records.list.entries]


def pick_row(page, qtbot, title):
    qtbot.waitUntil(lambda: title in titles(page))
    page.records.list.select_row(titles(page).index(title))
    qtbot.waitUntil(lambda: texts(page.records.view).startswith(title))


def test_picking_a_model_calls_nothing_fills_both_routes_and_keeps_the_key_out_of_files(
    page, model, sandbox, service, ring, qtbot
):
    qtbot.waitUntil(lambda: "nothing leaves this computer" in texts(page))
    press(page, "Pick a model")
    assert "the following to api.deepseek.com" in texts(page)
    form = page.form
    form.address.setText(model.url)
    form.key.setText("our-made-up-key")
    form.purpose.setCurrentIndex(1)
    press(page, "Use this model")
    qtbot.waitUntil(lambda: "Dream now uses this model." in texts(page) and page.dream_now.isEnabled())
    dream = service.settings_file.current().dream
    assert dream.observe_model == dream.dream_model != None  # noqa: E711
    assert (model.requests, ring.keys, form.key.text()) == (
        [],
        {("engramory-desktop", model.url): "our-made-up-key"},
        "",
    )
    model.script = [Raw({"error": {"message": "our-made-up-key is wrong"}}, 401)]
    for said in ("The provider refused the key.", "The model answers as it should."):
        press(page, "Test")
        qtbot.waitUntil(lambda: said in texts(page), timeout=60_000)  # noqa: B023
    assert model.requests[0].headers["authorization"] == "Bearer our-made-up-key"
    assert b"our-made-up-key" not in b"".join(tree(sandbox.app).values())
    press(page, "Stop using models")
    qtbot.waitUntil(lambda: "nothing leaves this computer" in texts(page) and not ring.keys)
    assert sandbox.settings.read_text().strip() == ""


@pytest.mark.parametrize("server", ["ollama", "llamacpp"])
def test_a_local_server_is_proposed_once_the_form_is_opened(model, request, monkeypatch, qtbot, service, server):
    monkeypatch.setitem(vendors.PRESETS, server, vendors.PRESETS[server]._replace(base_url=model.url))
    model.models = [{"id": "nomic-embed-text"}, {"id": "large:cloud"}, {"id": "qwen3:8b"}]
    page = request.getfixturevalue("page")
    qtbot.waitUntil(lambda: "until you pick a model" in texts(page))
    assert model.listings == []
    press(page, "Pick a model")
    qtbot.waitUntil(lambda: "is running on this computer, with qwen3:8b" in texts(page), timeout=60_000)
    assert (service.settings_file.current().dream.providers, model.requests) == ((), [])
    press(page, "Use this model")
    qtbot.waitUntil(lambda: "Dream now uses this model." in texts(page))
    assert service.settings_file.current().dream.observe_model == (server, "qwen3:8b", "none")


def test_the_form_offers_the_endpoints_own_models(page, model, qtbot):
    model.models = [{"id": "new"}, {"id": "old", "shutdown_date": "2027-01-14"}, {"id": "Big", "shutdown_date": None}]
    press(page, "Model")
    page.form.address.setText(model.url)
    page.form.key.setText("our-made-up-key")
    press(page, "List models")
    qtbot.waitUntil(lambda: page.form.model_names.stringList() == ["Big", "new"], timeout=60_000)
    assert model.listings == [("/v1/models", "Bearer our-made-up-key")]


def test_a_lasting_failure_is_shown_with_what_is_kept(page, model, sandbox, qtbot):
    model.default = Raw({"error": {"message": "Loading model"}}, 503)
    Rig(sandbox, model).turn(HERON)
    qtbot.waitUntil(lambda: "(503 Loading model). 1 message is kept" in texts(page), timeout=60_000)


def test_with_no_keyring_the_page_says_how_to_use_a_variable(page, qtbot, monkeypatch, sandbox):
    monkeypatch.setattr(keyring.core, "_keyring_backend", NoKeyring())
    press(page, "Model")
    qtbot.waitUntil(lambda: "apiKeyEnv" in texts(page) and not page.form.key.isVisible())
    page.form.variable.setText("sk-pasted-by-mistake")
    press(page, "Use this model")
    qtbot.waitUntil(lambda: "not the key itself" in texts(page))
    assert not sandbox.settings.exists()


def test_a_key_in_a_variable_is_warned_of_if_the_app_starts_at_login(page, qtbot, window, desktop):
    press(page, "Model")
    page.form.variable.setText("MY_KEY")
    press(page, "Use this model")
    qtbot.waitUntil(lambda: "Dream now uses this model." in texts(page))
    assert "If MY_KEY" not in texts(page)
    desktop.actions.set_autostart(True)
    press(page, "Use this model")
    qtbot.waitUntil(lambda: "If MY_KEY is set only there" in texts(page))
    press(window, "Settings")
    qtbot.waitUntil(lambda: "If MY_KEY is set only there" in texts(window.page("settings")))
    press(window.page("settings"), "Start at login")
    qtbot.waitUntil(lambda: "MY_KEY" not in texts(window.page("settings")))


def test_a_record_is_added_edited_revoked_and_removed(page, qtbot, dialog, sandbox):
    press(page, "Add…")
    form = dialog("RecordDialog")
    press(form, "Save")
    qtbot.waitUntil(lambda: "needs a title" in texts(form))
    form.title.setText("<b>Heron</b>")
    form.content.setPlainText("The billing job.")
    press(form, "Save")
    pick_row(page, qtbot, "<b>Heron</b>")
    press(page, "Edit…")
    dialog("RecordDialog").content.setPlainText("The zebra job.")
    press(dialog("RecordDialog"), "Save")
    qtbot.waitUntil(lambda: "The zebra job." in texts(page))
    press(page, "Revoke")
    qtbot.waitUntil(lambda: titles(page) == [])
    page.records.status.setCurrentIndex(1)
    pick_row(page, qtbot, "<b>Heron</b>")
    entries(page.records.view.menu)["Remove for good…"].trigger()
    press(message_box(), "Remove")
    qtbot.waitUntil(lambda: titles(page) == [] and b"zebra" not in b"".join(tree(sandbox.app).values()))


def test_records_show_their_quotes_and_can_be_narrowed_accepted_and_promoted(page, service, sandbox, qtbot):
    add_records(service, sandbox.project)
    pick_row(page, qtbot, "Heron")
    assert (
        "“Heron is the nightly job that sends invoices”\nWhat it replaced\nHeron: Heron is the billing job."
        in texts(page)
    )
    page.records.search.setText("POSTGRES")
    qtbot.waitUntil(lambda: len(titles(page)) == 1)
    pick_row(page, qtbot, "Postgres for the ledger")
    press(page, "Accept")
    qtbot.waitUntil(lambda: "Decision · Active · shop" in texts(page))
    entries(page.records.view.menu)["Use in every project"].trigger()
    qtbot.waitUntil(lambda: "Decision · Active · Global" in texts(page))
    press(page, "Runs")
    assert "spent its tokens on reasoning" in texts(page)


@pytest.mark.parametrize("ending", ["Apply", "Cancel"])
def test_dream_now_shows_its_plan_first(page, service, sandbox, model, qtbot, dialog, ending):
    sandbox.configure(**model.settings())
    evidence = [{"sessionId": "s", "seq": 1, "kind": "user"}]
    fields = ({"kind": "decision", "title": title, "content": "Tabs.", "evidence": evidence} for title in "ab")
    model.script = [merging(*(service.dreaming.ledger.create(str(sandbox.project), one) for one in fields))]
    qtbot.waitUntil(lambda: len(titles(page)) == 2 and page.dream_now.isEnabled())
    press(page, "Dream now…")
    plan = dialog("DreamDialog")
    assert model.requests == []
    press(plan, "Ask the model")
    qtbot.waitUntil(plan.go.isEnabled, timeout=60_000)
    drawn = [(row.kind, row.text) for row in plan.changes.rows]
    assert drawn == [("removed", "a: Tabs."), ("removed", "b: Tabs."), ("added", "Merged: Both.")]
    assert len(titles(page)) == 2
    press(plan, ending)
    qtbot.waitUntil(
        lambda: service.dreaming.plans.listed(None)[0]["status"] == {"Apply": "applied", "Cancel": "cancelled"}[ending]
    )
    qtbot.waitUntil(lambda: titles(page) == (["Merged"] if ending == "Apply" else ["b", "a"]))


def test_forgetting_a_note_offers_the_records_that_say_the_same(window, store, service, sandbox, qtbot, dialog):
    add_records(service, sandbox.project)
    write(store / "heron.md", note("heron", body="It sends invoices."))
    qtbot.waitUntil(lambda: "heron" in groups(window)["User"])
    select(window, "heron")
    entries(window.store_page.notes_tab.menu)["Forget for good…"].trigger()
    asking = dialog("ForgetDialog")
    assert [box.text()[:6] for box in asking.boxes] == ["Heron:"] * 2
    for box in asking.boxes:
        box.click()
    press(asking, "Forget for good")
    qtbot.waitUntil(lambda: "forgotten" in texts(window))
    assert len(service.dreaming.ledger.find(Query(None))) == 3
    assert b"invoices" not in b"".join(tree(sandbox.app).values())


def test_a_characters_record_is_picked_edited_without_internal_tags_and_brought_back(
    page, service, sandbox, qtbot, dialog
):
    add_records(service, sandbox.project)
    service.settings_file.update_character("小雪", {"profiles": ["snow"]})
    records, choice = service.dream_records, page.records.project
    fields = {"kind": "preference", "title": "香菜", "content": "讨厌香菜", "tags": ["context-schema:1", "food"]}
    record = records.create(records.character_named("小雪"), fields)
    qtbot.waitUntil(lambda: choice.findText("小雪 (character)") > 0)
    choice.setCurrentText("小雪 (character)")
    qtbot.waitUntil(lambda: titles(page) == ["香菜"])
    pick_row(page, qtbot, "香菜")
    press(page, "Edit…")
    form = dialog("RecordDialog")
    assert form.tags.text() == "food"
    form.tags.setText("taste")
    press(form, "Save")
    qtbot.waitUntil(lambda: "taste" in texts(page))
    assert records.get(record["id"])["tags"] == ["context-schema:1", "taste"]
    press(page, "Revoke")
    qtbot.waitUntil(lambda: titles(page) == [])
    page.records.status.setCurrentText("Revoked")
    pick_row(page, qtbot, "香菜")
    press(page, "Bring back")
    qtbot.waitUntil(lambda: records.get(record["id"])["status"] == "active")
