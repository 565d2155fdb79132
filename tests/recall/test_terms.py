import contextlib
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engramory_desktop.db.search import TOKENIZER
from engramory_desktop.recall.excerpts import excerpt
from engramory_desktop.recall.terms import indexed, phrase, terms
from engramory_desktop.upkeep.editing.note_names import file_stem


def matches(query, text):
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = '{TOKENIZER}')")
        db.execute("INSERT INTO words VALUES (?)", (indexed(text),))
        return bool(db.execute("SELECT 1 FROM words(?)", (" AND ".join(map(phrase, terms(query))),)).fetchall())


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("ไตรมาส", "รายงานยอดขายไตรมาสที่สาม", "ไตรมาส"),
        ("น้ำ", "ดื่มน้ำทุกวัน", "น้ำ"),
        ("มา", "เขาจะมา", "มา"),
        ("ยอดขาย", "รายงานยอด\u200bขาย", None),
        ("2567", "ปี๒๕๖๗", "๒๕๖๗"),
        ("ລາວ", "ຂ້ອຍເວົ້າພາສາລາວໄດ້", "ລາວ"),
        ("ខ្មែរ", "ខ្ញុំនិយាយភាសាខ្មែរ។", "ខ្មែរ"),
        ("မြန်မာ", "ကျွန်တော်မြန်မာစကားပြောတယ်", "မြန်မာ"),
        ("развернут", "Сервер развёрнут вчера", "развёрнут"),
        ("РАЗВЁРНУТ", "Сервер развернут вчера", "развернут"),
        ("замок", "старый за\u0301мок", "за\u0301мок"),
        ("duong", "Số 5 Đường Láng", "Đường"),
        ("Đường", "so 5 duong Lang", "duong"),
        ("duong", "Đu\u031bo\u031b\u0300ng", "Đường"),
        ("lodz", "Biuro: Łódź.", "Łódź"),
        ("tromso", "i Tromsø", "Tromsø"),
        ("strasse", "Die Straße ist zu", "Straße"),
        ("Straße", "DIE STRASSE", "STRASSE"),
        ("coeur", "le cœur du code", "cœur"),
        ("thordur", "Þórður", "Þórður"),
        ("isik istanbul", "Işık İSTANBUL", None),
        ("hamrun", "Ħamrun", "Ħamrun"),
        ("οδος", "Η ΟΔΌΣ", "ΟΔΌΣ"),
        ("احمد", "قال أَحْمَد", "أَحْمَد"),
        ("שלום", "שָׁלוֹם", "שָׁלוֹם"),
        ("हिन्दी", "यह हिन्दी नोट है।", "हिन्दी"),
        ("தமிழ்", "இது தமிழ் மொழி", "தமிழ்"),
        ("datenbank", "Daten\u00adbank", "Daten\u00adbank"),
        ("done", "✔\ufe0fdone", "done"),
    ],
)
def test_a_word_is_found_and_marked_as_people_type_it(query, text, marked):
    assert matches(query, text)
    shown = excerpt(query, text)
    assert marked is None or [shown.text[start:end] for start, end in shown.matches] == [marked]


@pytest.mark.parametrize(
    ("query", "text"),
    [("दिन", "दान"), ("काम", "कम मीठा"), ("ข้าว", "ข่าววันนี้"), ("мой", "мои"), ("バス", "パス"), ("ไตรมาส", "มาตรฐาน")],
)
def test_a_sign_that_makes_another_word_counts(query, text):
    assert not matches(query, text)


@given(st.text(st.characters(max_codepoint=0x1B7F)) | st.text(st.characters()))
def test_any_text_finds_itself(text):
    assert matches(f"{text} word", f"{text} word")


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("हिन्दी नोट", "हिन्दी-नोट"),
        ("น้ำดื่ม", "น้ำดื่ม"),
        ("தமிழ் குறிப்பு", "தமிழ்-குறிப்பு"),
        ("Ọ̀yọ́ trip", "ọ̀yọ́-trip"),
        ("İzmir", "izmir"),
        ("❤\ufe0f cafe\u0301 1\ufe0f\u20e3", "café-1"),
        ("\u0301/../\u093f", "note"),
    ],
)
def test_a_files_name_keeps_the_signs_on_its_letters(name, stem):
    assert file_stem(name) == stem
