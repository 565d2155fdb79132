"""Bring resources/translations in line with the texts in the source, and compile it.

Run it after changing a text, fill in what it lists as untranslated (by hand or in Qt Linguist), and run it again.
Qt's own lupdate cannot see the templates of the Qt-free service, so the texts are collected here.
"""

import ast
import subprocess
import sys
import sysconfig
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "resources" / "translations" / "zh_CN.ts"
CONTEXT = "Engramory"


def source_texts() -> list[str]:
    texts = set()
    for path in (ROOT / "engramory_desktop").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in ("tr", "say"):
                if not isinstance(node.args[0], ast.Constant):
                    raise ValueError(f"{path}:{node.lineno}: the text must be a literal")
                texts.add(str(node.args[0].value))
    return sorted(texts)


def read_catalogue() -> dict[str, str]:
    messages = ElementTree.parse(CATALOGUE).iter("message")
    return {message.findtext("source", ""): message.findtext("translation", "") for message in messages}


def write_catalogue(translations: dict[str, str]) -> None:
    root = ElementTree.Element("TS", version="2.1", language="zh_CN", sourcelanguage="en")
    context = ElementTree.SubElement(root, "context")
    ElementTree.SubElement(context, "name").text = CONTEXT
    for source, translation in translations.items():
        message = ElementTree.SubElement(context, "message")
        ElementTree.SubElement(message, "source").text = source
        ElementTree.SubElement(message, "translation", {} if translation else {"type": "unfinished"}).text = translation
    ElementTree.indent(root, "")
    CATALOGUE.write_bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n")


def main() -> int:
    known = read_catalogue()
    translations = {text: known.get(text, "") for text in source_texts()}
    write_catalogue(translations)
    subprocess.run([Path(sysconfig.get_path("scripts")) / "pyside6-lrelease", "-silent", CATALOGUE], check=True)
    missing = [text for text, translation in translations.items() if not translation]
    for text in missing:
        print(f"Untranslated: {text!r}")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
