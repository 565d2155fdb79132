from engramory_desktop.db.database import Database

FORMAT = [["CREATE TABLE notes (name)"]]
ADDED = {"colours": ["CREATE TABLE colours (name, colour)"]}


def test_an_added_table_leaves_the_database_usable_for_the_older_app(sandbox):
    path = str(sandbox.root / "data.db")
    older, newer = Database(path, FORMAT), Database(path, FORMAT, ADDED)
    with older.writing() as db:
        db.execute("INSERT INTO notes VALUES ('a')")
    with newer.writing() as db:
        db.execute("INSERT INTO colours VALUES ('a', 'red')")
    with older.writing() as db:
        db.execute("INSERT INTO notes VALUES ('b')")
    rows = newer.rows("SELECT name, colour FROM notes LEFT JOIN colours USING (name) ORDER BY name")
    assert [*map(tuple, rows)] == [("a", "red"), ("b", None)]
