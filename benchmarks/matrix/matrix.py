#!/usr/bin/python3
"""Measures and reports the matrix of benchmarks/matrix/results.md. Run it with --help."""

import sys

sys.dont_write_bytecode = True

from torus_matrix import cli

sys.exit(cli.main())
