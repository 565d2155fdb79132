"""Shows and hides the app's icon in the macOS Dock. Qt has no call for this, so it asks AppKit, which Qt has loaded."""

import ctypes
import sys

_REGULAR, _ACCESSORY = 0, 1  # Activation policies. An accessory has no Dock icon, and Cmd+Tab passes over it.


def show_icon(is_shown: bool) -> None:
    """Be an ordinary app, or one that lives in the menu bar alone. On other systems this does nothing."""
    if sys.platform == "darwin":
        _set_policy(ctypes.CDLL("/usr/lib/libobjc.A.dylib"), _REGULAR if is_shown else _ACCESSORY)


def _set_policy(runtime: ctypes.CDLL, policy: int) -> None:
    # On Apple's processors, `objc_msgSend` must be called with the exact signature of each method.
    pointer = ctypes.c_void_p
    class_named = ctypes.CFUNCTYPE(pointer, ctypes.c_char_p)(("objc_getClass", runtime))
    selector = ctypes.CFUNCTYPE(pointer, ctypes.c_char_p)(("sel_registerName", runtime))
    get_object = ctypes.CFUNCTYPE(pointer, pointer, pointer)(("objc_msgSend", runtime))
    set_number = ctypes.CFUNCTYPE(ctypes.c_bool, pointer, pointer, ctypes.c_long)(("objc_msgSend", runtime))
    application = get_object(class_named(b"NSApplication"), selector(b"sharedApplication"))
    set_number(application, selector(b"setActivationPolicy:"), policy)
