"""The entry point of every program in the bundle. The program's file name decides which command runs."""

import os
import sys

from engramory_desktop.files import bundle


def main() -> int:
    bundle.restore_environment(os.environ)
    if sys.argv[1:2] == [bundle.MARK]:
        del sys.argv[1]
    name = os.path.basename(sys.executable).lower().removesuffix(".exe")
    if name == "engramory-hook":
        from engramory_desktop import relay

        relay.run()
        return 0
    if name in ("engramory", "engramoryw"):
        from engramory_desktop.cli.main import main as command

        return command()
    from engramory_desktop import launch

    return launch.main()


if __name__ == "__main__":
    sys.exit(main())
