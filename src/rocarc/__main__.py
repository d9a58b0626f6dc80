"""``python -m rocarc``."""

import sys

from rocarc.cli.main import main

sys.exit(main())
