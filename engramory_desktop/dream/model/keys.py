"""Finds and saves a provider's key.

The key is in the environment variable that `apiKeyEnv` names, or else in the system's keyring. In the keyring it is
filed under the provider's address, so that after a change of address the new server is never sent the old one's key.
"""

import contextlib
from collections.abc import Mapping

from engramory_desktop.messages import UserError, say
from engramory_desktop.settings.dream import Provider
from engramory_desktop.settings.folders import APP

NO_KEYRING = say(
    "This system has no keyring that can be used. Put the key into an environment variable, start the app with it, "
    "and name that variable here (the setting apiKeyEnv)."
)


def has_keyring() -> bool:
    """Say whether the system has a keyring that stores keys safely."""
    import keyring

    with contextlib.suppress(Exception):  # Each backend fails in ways of its own.
        # A backend of lower priority keeps keys in a plain file, or not at all.
        return bool(keyring.get_keyring().priority >= 1)
    return False


def key_of(provider: Provider, environ: Mapping[str, str]) -> str | None:
    """Return the provider's key, or None if there is none or the keyring cannot be read."""
    if provider.api_key_env:
        return environ.get(provider.api_key_env, "").strip() or None
    import keyring

    with contextlib.suppress(Exception):
        return keyring.get_password(APP, provider.base_url)
    return None


def save_key(base_url: str, key: str | None) -> None:
    """Save the key for this address in the keyring. A key of None deletes the saved one."""
    import keyring

    try:
        if key and not has_keyring():
            raise LookupError
        if key:
            keyring.set_password(APP, base_url, key)
        elif has_keyring() and keyring.get_password(APP, base_url):
            keyring.delete_password(APP, base_url)
    except Exception:
        raise UserError(NO_KEYRING) from None
