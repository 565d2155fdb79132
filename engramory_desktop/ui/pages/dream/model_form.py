"""The form for picking Dream's model. Only its Test button calls the model."""

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QCompleter, QFormLayout, QFrame, QLineEdit
from shiboken6 import isValid

from engramory_desktop.desktop.autostart import key_warning
from engramory_desktop.dream.model import keys
from engramory_desktop.dream.model.asking import is_local
from engramory_desktop.dream.model.vendors import PRESETS
from engramory_desktop.messages import UserError
from engramory_desktop.service.dream.model_picking import model_from, provider_from
from engramory_desktop.service.dream.user_models import LocalServer
from engramory_desktop.settings.dream import DreamSettings, Provider, Route, as_url
from engramory_desktop.ui.actions import Actions
from engramory_desktop.ui.texts import one_line, tr, translated
from engramory_desktop.ui.widgets.basics import STRETCH, banner, button, clear, column, label, row
from engramory_desktop.ui.widgets.inputs import Choice


class ModelForm(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self._has_keyring: bool | None = None
        self.preset, self.effort, self.purpose = Choice(), Choice(), Choice()
        self.preset.offer(
            [*((preset.title, name) for name, preset in PRESETS.items()), (tr("Another OpenAI-compatible one"), "")]
        )
        self.effort.offer(
            [(tr("The model's own"), ""), *((one, one) for one in ("none", "minimal", "low", "medium", "high"))]
        )
        self.purpose.offer(
            [(tr("Observing and merging"), "both"), (tr("Observing"), "observe"), (tr("Merging"), "dream")]
        )
        self.address, self.model = QLineEdit(placeholderText="https://…/v1"), QLineEdit()
        self.key = QLineEdit(
            echoMode=QLineEdit.EchoMode.Password,
            placeholderText=tr("Saved in the keyring. Leave empty to keep the saved key."),
        )
        self.variable = QLineEdit(placeholderText=tr("Optional: an environment variable that holds the key"))
        self.model_names = QStringListModel(self)
        self._completer = QCompleter(self.model_names, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.model.setCompleter(self._completer)
        self._list = button(tr("List models"), self._list_models)
        self._form = QFormLayout(horizontalSpacing=14, verticalSpacing=8)
        for name, field in (
            (tr("Provider"), self.preset),
            (tr("Address"), self.address),
            (tr("Key"), self.key),
            (tr("Key's variable"), self.variable),
            (tr("Model"), self.model),
            (tr("Reasoning"), self.effort),
            (tr("Use it for"), self.purpose),
        ):
            field.setAccessibleName(name)
            self._form.addRow(label(name), row(field, self._list) if field is self.model else field)
        self._sent = label(role="muted", wrap=True)
        self._result, self._found = column(), column()
        self._no_keyring = label(translated(keys.NO_KEYRING), "muted", wrap=True)
        self._no_keyring.hide()
        self._test = button(tr("Test"), self._run_test)
        buttons = row(STRETCH, self._test, button(tr("Use this model"), self._pick, role="primary"))
        self.setLayout(
            column(
                self._found,
                self._form,
                self._no_keyring,
                self._sent,
                self._result,
                buttons,
                spacing=10,
                margins=(16, 14, 14, 14),
            )
        )
        self.preset.currentIndexChanged.connect(self._fill_from_preset)
        self.address.textChanged.connect(self._say_what_is_sent)
        self._fill_from_preset()
        if current := self._settings().resolve(self._settings().observe_model):
            self._fill(*current)

    def showEvent(self, event: object) -> None:
        if self._has_keyring is None:
            self._has_keyring = True
            self._actions.in_background(keys.has_keyring, tr("Not opened"), self._show_keyring)
        if not self._settings().providers and self._is_untouched():
            self._actions.in_background(self._actions.service.dream_models.find_local, tr("Not opened"), self._propose)

    def _is_untouched(self) -> bool:
        """Say whether the form still holds what it started with."""
        first = next(iter(PRESETS.values()))
        typed = self.address.text(), self.model.text(), self.key.text(), self.variable.text()
        return typed == (first.base_url, first.model, "", "")

    def _propose(self, server: LocalServer | None) -> None:
        """Fill the form with a server that runs on this computer. Nothing is saved until the user picks it."""
        if server and isValid(self) and self._is_untouched():
            self.preset.setCurrentIndex(self.preset.findData(server.preset))
            self.model_names.setStringList(server.models)
            self.model.setText(server.models[0])
            text = tr(
                "{server} is running on this computer, with {model}. With it, nothing leaves this computer.",
                server=PRESETS[server.preset].title,
                model=one_line(server.models[0]),
            )
            self._found.addWidget(banner(text, "accent"))

    def _list_models(self) -> None:
        models, key, address = self._actions.service.dream_models, self.key.text().strip(), self.address.text()
        settings, variable = self._settings(), self.variable.text()

        def show(names: list[str] | UserError) -> None:
            if not isValid(self):
                return
            self._list.setEnabled(True)
            if address != self.address.text():
                return
            if isinstance(names, UserError):
                self._report(names, "")
                return
            self._report(None, tr("That address offers {count:# model|# models}.", count=len(names)))
            self.model_names.setStringList(names)
            self.model.setFocus()
            self._completer.complete()

        self._list.setEnabled(False)
        self._actions.attempt(lambda: models.list_models(provider_from(settings, address, variable), key), show)

    def _show_keyring(self, has_keyring: bool) -> None:
        if isValid(self):
            self._form.setRowVisible(self.key, has_keyring)
            self._no_keyring.setVisible(not has_keyring)

    def _settings(self) -> DreamSettings:
        return self._actions.service.settings_file.current().dream

    def _fill_from_preset(self) -> None:
        preset = PRESETS.get(self.preset.currentData())
        self.address.setText(preset.base_url if preset else "")
        self.model.setText(preset.model if preset else "")
        self.effort.setCurrentIndex(self.effort.findData(preset.effort if preset else ""))
        self.model_names.setStringList([])
        clear(self._found)
        for field in (self.key, self.variable):  # The old key belongs to another address, and must not be sent here.
            field.clear()

    def _fill(self, provider: Provider, route: Route) -> None:
        name = next((name for name, preset in PRESETS.items() if preset.base_url == provider.base_url), "")
        self.preset.setCurrentIndex(self.preset.findData(name))
        self.effort.setCurrentIndex(max(self.effort.findData(route.effort or ""), 0))
        for field, text in (
            (self.address, provider.base_url),
            (self.model, route.model),
            (self.variable, provider.api_key_env),
        ):
            field.setText(text or "")

    def _say_what_is_sent(self) -> None:
        url = as_url(self.address.text())
        if not url:
            where = tr("that address")
        elif is_local(url):
            where = tr("a program on this computer")
        else:
            where = url.split("/")[2]
        self._sent.setText(
            tr(
                "Once you use this model, the app sends the following to {where}. After each turn, it sends your "
                "own new messages (at most 4, of up to 2,000 characters each) and 4 recent records. For merging, it "
                "sends up to 64 records. It never sends your notes, your files, or what agents and guests say.",
                where=where,
            )
        )

    def _typed_model(self) -> tuple[Provider, Route] | None:
        """Read the model from the form. If the form is not valid, show why and return None."""
        try:
            return model_from(
                self._settings(),
                self.address.text(),
                self.variable.text(),
                self.model.text(),
                self.effort.currentData() or None,
            )
        except UserError as error:
            self._report(error, "")
            return None

    def _run_test(self) -> None:
        models, key = self._actions.service.dream_models, self.key.text().strip()
        if model := self._typed_model():
            self._report(None, tr("The model is working…"))
            self._test.setEnabled(False)
            self._actions.attempt(
                lambda: models.test(model, key),
                lambda result: self._report(result, tr("The model answers as it should.")),
            )

    def _pick(self) -> None:
        models, key, purpose = self._actions.service.dream_models, self.key.text().strip(), self.purpose.currentData()

        def done(result: UserError | None) -> None:
            self._report(result, tr("Dream now uses this model."))
            self._actions.changed.emit()
            if result is None and isValid(self):
                self.key.clear()
                if (variable := self.variable.text().strip()) and self._actions.autostart.is_on():
                    self._result.addWidget(banner(translated(key_warning(variable)), "warn"))

        if model := self._typed_model():
            self._actions.attempt(lambda: models.pick(model, key, purpose), done)

    def _report(self, error: UserError | None, success: str) -> None:
        if isValid(self):
            self._test.setEnabled(True)
            clear(self._result)
            self._result.addWidget(banner(translated(error.message), "over") if error else banner(success, "accent"))
