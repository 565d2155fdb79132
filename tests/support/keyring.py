from keyring.backend import KeyringBackend


class MemoryKeyring(KeyringBackend):
    priority = 1
    viable = False  # So that it is never found by itself.

    def __init__(self):
        self.keys = {}

    def get_password(self, service, username):
        return self.keys.get((service, username))

    def set_password(self, service, username, password):
        self.keys[service, username] = password

    def delete_password(self, service, username):
        del self.keys[service, username]
