#!/usr/bin/python3
"""Times whole applications under torus and Open MPI. Run it with --help."""

import sys

sys.dont_write_bytecode = True

from torus_sites import guarded, runs

sys.exit(guarded(runs.main))
