import sys

from leakworth.cli import main

sys.exit(main())
