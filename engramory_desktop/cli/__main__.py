import sys

from engramory_desktop.cli.main import main

sys.exit(main())
