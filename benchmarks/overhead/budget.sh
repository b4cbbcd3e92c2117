#!/bin/sh
# Holds small calls to a multiple of Open MPI's instructions. Unlike times, these hardly vary.
set -eu

reason=$({ valgrind --version && "${BUILD:?}/tools/lab/torus-lab" check; } 2>&1) || {
    echo "$reason" >&2
    [ "${CI:-}" = true ] || exit 77
    exit 1
}
table=$(CALLS='alltoall allgather bcast allreduce gather scatter' \
    "${srcdir:?}/costs.sh" "$BUILD" small)
echo "$table"

# Off their flat plans, these calls take 1.9 times Open MPI's or more.
echo "$table" | awk -F '[|,]' '$3 + 0 > 0 { ++rows; over += $4 > 1.6 * $3 }
                               END { exit !(rows == 6 && over == 0) }'
