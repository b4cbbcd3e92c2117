#!/bin/sh
# The differential test, through shared memory on one host.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

on_one_host
torus_job 4 ./differential "${TORUS_SEED:-0}" "${TORUS_ROUNDS:-2}"
