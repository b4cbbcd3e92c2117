#!/usr/bin/python3
"""Times a job's first calls under torus and Open MPI. Run it with --help."""

import sys

sys.dont_write_bytecode = True

from torus_sites import calls, guarded

sys.exit(guarded(calls.main))
