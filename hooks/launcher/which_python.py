"""Prints the real interpreter behind a shim or a virtual environment, and nothing if it is too old.

The shell launchers try it on every Python they find, so it must parse on old ones.
"""

import os
import sys

OLDEST = (3, 11)

if sys.version_info < OLDEST:
    sys.exit(1)
sys.stdout.buffer.write(os.fsencode(os.path.realpath(getattr(sys, "_base_executable", sys.executable))))
