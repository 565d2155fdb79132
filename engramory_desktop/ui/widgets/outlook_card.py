"""Says in words what connecting does: what agents gain, what is sent to whom, and what it costs in tokens."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from engramory_desktop.dream.block import tokens_of
from engramory_desktop.mcp_server import schemas
from engramory_desktop.ui.texts import one_line, sentences, store_name, tr
from engramory_desktop.ui.widgets.basics import label

if TYPE_CHECKING:
    from engramory_desktop.service.connections.outlook import Outlook


class OutlookCard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.gains, self.sent, self.cost = (label(wrap=True) for _ in range(3))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        for at, (title, text) in enumerate(
            ((tr("Gains"), self.gains), (tr("Sends"), self.sent), (tr("Costs"), self.cost))
        ):
            grid.addWidget(label(title, "strong"), at, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(text, at, 1)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)

    def show_outlooks(self, outlooks: "Mapping[str, Outlook]", *, shares: bool, is_reader: bool = False) -> None:
        """Describe one agent's outlook or several together. The keys are the agents' titles."""
        chosen = [outlook if shares else outlook.without_sharing() for outlook in outlooks.values()]
        given = {store.place.real: store for outlook in chosen for store in outlook.stores}.values()
        stores = [store for store in given if store.place.kind != "character"]

        if notes := sum(store.notes for store in stores):
            gains = tr(
                "The use of {count:# note|# notes}: the global ones, and those of the project at hand.", count=notes
            )
        else:
            gains = tr("The memory that all your agents share.")
        if notes := sum(store.notes for store in given if store.place.kind == "character"):
            own = tr("A character's conversations get only its own notes, {count} in all.", count=notes)
            gains = sentences(gains, own)
        if is_reader:
            tools = tr("Tools to search and read notes, which run without asking.")
        else:
            tools = tr(
                "Tools to search, save and forget, which run without asking. A guard keeps indexes within the cap."
            )
        self.gains.setText(sentences(gains, tools))

        if len(outlooks) == 1:
            sent = [
                tr(
                    "The indexes, and each note that it opens, go to the vendor of {host}'s model.",
                    host=next(iter(outlooks)),
                )
            ]
        else:
            sent = [tr("The indexes, and each note that an agent opens, go to the vendor of that agent's model.")]
        if shared := sum(store.notes for store in stores if store.needs_consent):
            sent.append(tr("That includes {count:# note|# notes} of Claude Code's.", count=shared))
        if providers := sorted({name for outlook in chosen for name in outlook.dream_providers}):
            sent.append(tr("Dream sends your messages to {provider}.", provider=one_line(", ".join(providers))))
        self.sent.setText(sentences(*sent))

        always = max((outlook.tokens for outlook in chosen), default=0) + _tool_tokens()
        cost = [
            tr(
                "About {tokens} tokens in each conversation, for the rules, the tools and the global index.",
                tokens=_rough(always),
            )
        ]
        if (largest := max(stores, key=lambda store: store.tokens, default=None)) and largest.tokens:
            cost.append(
                tr(
                    "A project's indexes come on top: the largest, in {name}, has about {tokens}.",
                    name=store_name(largest.place),
                    tokens=_rough(largest.tokens),
                )
            )
        self.cost.setText(sentences(*cost))


def _tool_tokens() -> int:
    """Estimate what the tools' descriptions cost. Their annotations are for the host, and do not reach the model."""
    return tokens_of(json.dumps([{**tool, "annotations": None} for tool in schemas.listing()], separators=(",", ":")))


def _rough(tokens: int) -> str:
    return f"{max(10, round(tokens, -2 if tokens >= 500 else -1)):,}"
