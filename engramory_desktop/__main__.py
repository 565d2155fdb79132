import sys

from engramory_desktop.launch import main

sys.exit(main())
