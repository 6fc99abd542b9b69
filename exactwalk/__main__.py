"""`python -m exactwalk`."""

import sys

from exactwalk.cli import main

sys.exit(main())
