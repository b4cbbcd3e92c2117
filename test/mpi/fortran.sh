#!/bin/sh
# Callers in Fortran.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

on_one_host
"${MPIFORT:-false}" --version >/dev/null 2>&1 || skip "mpifort does not work: install gfortran"
source=$(cd "$srcdir" && pwd)/callers.f90
(cd "$work" && "$MPIFORT" -o callers "$source")
torus_job 3 "$work/callers"
