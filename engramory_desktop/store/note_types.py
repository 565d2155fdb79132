"""The types of notes, in the order in which they are shown."""

CHINESE_NAMES = {
    "user": "用户",
    "feedback": "反馈",
    "project": "项目",
    "reference": "参考",
    "moment": "经历",
    "upcoming": "约定",
    "self": "我自己",
}
TYPES = tuple(CHINESE_NAMES)
BASIC_TYPES = ("user", "feedback", "project", "reference")
DATED_TYPES = ("moment", "upcoming")
UNTYPED = "untyped"

_BY_NAME = {name: kind for kind, chinese in CHINESE_NAMES.items() for name in (kind, chinese)}


def type_named(name: str) -> str | None:
    """Return the type that an English or Chinese name stands for, or None."""
    return _BY_NAME.get(name.strip().lower())
