import sys

from qtui.cli.main import main

sys.exit(main())
