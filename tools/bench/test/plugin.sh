#!/bin/sh
# The torus contenders run torus, with their own settings, and no other contender does.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

unset OMPI_MCA_coll OMPI_MCA_coll_torus_stats
export OMPI_MCA_mca_base_component_path="${PLUGIN_DIR:?}:SYSTEM_DEFAULT"
export OMPI_MCA_coll_torus_force=1

# Each contender makes one warm-up call and two timed ones.
bench 0 4 --variant algorithm=fallback --variant algorithm=shift,window=32K,segment=8K \
    --contenders default,forced alltoall:64K
has out ',variant1,fallback,algorithm=fallback,ok,'
has out ',variant2,shift,"algorithm=shift,window=32K,segment=8K",ok,'
lines 2 err 'torus: stats alltoall '
has err 'torus: stats alltoall fallback calls=3 '
has err 'torus: stats alltoall shift calls=3 '

# A variant's settings end with it, and one that does not suit a collective leaves a gap.
bench 0 4 --contenders torus --variant algorithm=shift alltoall:64K,32K bcast:64K
lines 3 out ',torus,,,ok,'
has out '^bcast,.*,variant1,,algorithm=shift,unavailable,'
has err 'torus: stats bcast [a-z_]+ calls=3 '
lines 0 err 'torus: stats (alltoall|bcast) fallback'

# Only torus makes the calls for learning.
bench 0 2 --learning 4 --contenders default --variant algorithm=shift alltoall:1K
has err 'torus: stats alltoall shift calls=7 '

# The first calls have none before them, and the later ones follow call 7.
run 0 -n 3 test/faulty-bench --csv --settle 0 --first 3 --later 7 --contenders none \
    --variant algorithm=shift alltoall:1K
has err 'torus: stats alltoall shift calls=10 '
has out ',emulated,later_seconds,later_drops$'
has out ',ok,3,.*,0,[0-9]+[.][0-9]+,$'

bench 2 2 --variant windw=1K
has err 'there is no variable coll_torus_windw'
bench 2 2 --variant window=wide
has err "coll_torus_window cannot be 'wide'"
bench 2 2 --variant topology=other
has err 'coll_torus_topology cannot be changed'

OMPI_MCA_coll_torus_priority=20 bench 0 2 --contenders torus bcast:1K
has err 'torus: not measured: tuned has a higher priority than torus'
