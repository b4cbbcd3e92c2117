#!/bin/sh
# Calls on grids: their results, their bounds, and each contender's own placement.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

# Rows of three across the middle dimension, and a rank left over.
set -- barrier ibcast:100
for op in alltoall alltoallv alltoallw allgather allgatherv bcast allreduce reduce \
    reduce_scatter reduce_scatter_block gather gatherv scatter scatterv neighbor_alltoallv; do
    set -- "$@" "$op:100"
done
bench 0 7 --contenders default --grid 1x3x2 --along 1 "$@"
lines 17 out ',default,,,ok,'

# Each link carries 1448 bytes of payload a millisecond.
cat >"$work/topology" <<END
SwitchName=left  Nodes=n[0-1] Uplink=12112Kbps
SwitchName=right Nodes=n[2-3] Uplink=12112Kbps
SwitchName=top   Switches=left,right HostLink=12112Kbps
END
export OMPI_MCA_coll_torus_topology="$work/topology"

set -- bcast:1448 alltoall:1448 allreduce:1448 gather:1448
bench 0 4 --contenders default,forced --grid 2x2 "$@" allgather:8 fox:1448 neighbor_alltoall:1448
holds alltoall default 'bound == 0.001'
holds neighbor_alltoall default 'bound == 0.004'
holds fox default 'bound == 0.004'
has out '^fox,.*,forced,[a-z_]+,.*,ok,'
has err 'tried two_proc'

# Both columns cross the uplinks, and their roots are on different leaves.
bench 0 4 --contenders default --grid 2x2 --along 0 --open "$@" neighbor_allgather:1448 \
    neighbor_allgatherv:99 neighbor_alltoallw:99 ineighbor_allgather:99 ineighbor_allgatherv:99 \
    ineighbor_alltoall:99 ineighbor_alltoallv:99 ineighbor_alltoallw:99
lines 12 out ',default,,,ok,'
holds bcast default 'bound == 0.001'
holds gather default 'bound == 0.001'
holds alltoall default 'bound == 0.002'
holds allreduce default 'bound == 0.002'
holds neighbor_allgather default 'bound == 0.002'

bench 0 4 --contenders default --grid 2x2 --along 0 --alone alltoall:1448 barrier
holds alltoall default 'bound == 0.001'

TORUS_TEST_FAULTS=no-barrier bench 1 4 --contenders default --grid 2x2 --warmup 5 barrier
has err 'a rank left the barrier before the last one entered'

# The plug-ins ask Open MPI for host names, so only a lab can show them a tree.
need_lab
unset OMPI_MCA_coll
export OMPI_MCA_mca_base_component_path="${PLUGIN_DIR:?}:${TOPO_DIR:?}:SYSTEM_DEFAULT"
export OMPI_MCA_coll_torus_force=1 OMPI_MCA_topo_torus_reorder=1

# A ring of ranks dealt across the leaves crosses the uplinks twice as often as it needs to.
timeout -k 5 120 "$LAB" run "$work/topology" --unshaped --quiet --order dealt -- "$MPIRUN" \
    ./torus-bench --csv --settle 0 --iterations 2 --drops-command '' --learning 0 \
    --contenders default,torus \
    --variant topo_torus_reorder=0 --variant topo_torus_siblings=0 --grid 4 neighbor_alltoall:1448 \
    >"$work/out" 2>"$work/err" </dev/null || fail "exit status $? in the lab"
holds neighbor_alltoall default 'median > 0 && bound == 0.004'
holds neighbor_alltoall torus 'median > 0 && bound == 0.002'
holds neighbor_alltoall variant1 'median > 0 && bound == 0.004'
holds neighbor_alltoall variant2 'median > 0 && bound == 0.002'
has err 'torus: stats neighbor_alltoall direct calls=9 '
