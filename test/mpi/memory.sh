#!/bin/sh
# A slow receiver holds the root of 100,000 broadcasts back.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
torus_job 3 ./named-case slow_receiver
