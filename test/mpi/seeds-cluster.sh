#!/bin/sh
# The differential test, on a tree of hosts with unequal and scattered ranks.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
torus_job 7 ./differential --all-apply "${TORUS_SEED:-10000}" "${TORUS_ROUNDS:-1}"

# Without statistics, calls that are handed on take a shortcut.
job 4 --mca coll_torus_stats 0 ./differential "${TORUS_SEED:-20000}" "${TORUS_ROUNDS:-1}"
