"""`python -m tests.faults.one_step STORE OTHER STEP` calls the service once, without root's right to write anywhere."""

import os
import sys

from engramory_desktop.service.facade import Service
from engramory_desktop.upkeep.editing import moves

if __name__ == "__main__":
    sys.argv.insert(1, "{}")  # `rigged` takes its faults from there.
    from tests.faults.rigged import obey_modes

    service = Service(os.environ)
    store, other = map(service.place_named, sys.argv[1:3])
    obey_modes()
    eval(f"service.{sys.argv[3]}", {"service": service, "store": store, "other": other, "moves": moves})
