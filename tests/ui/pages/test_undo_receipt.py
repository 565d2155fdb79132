from engramory_desktop.service.history import losses
from tests.support.losses import rich_store
from tests.support.sandbox import write
from tests.ui.looking import press, texts


def test_the_receipt_names_a_file_in_which_both_texts_were_kept(request, sandbox, qtbot, monkeypatch):
    monkeypatch.setattr(losses, "QUIET_SECONDS", 0.2)
    store = rich_store(sandbox.home / "notes")
    sandbox.configure(stores=[store])
    desktop, window = request.getfixturevalue("desktop"), request.getfixturevalue("window")
    qtbot.waitUntil(lambda: bool(desktop.daemon.snapshot.history.by_store))
    window.go_to_store(str(store))
    page, before = window.store_page, (store / "MEMORY.md").read_bytes()
    write(store / "MEMORY.md", "- Staging moved to port 8443\n")
    press(page, "Undo")
    qtbot.waitUntil(lambda: "MEMORY.md also had newer text, so both texts were kept." in texts(page))
    assert (store / "MEMORY.md").read_bytes() == before + b"- Staging moved to port 8443\r\n"
