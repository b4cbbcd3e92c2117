#!/bin/sh
# Every collective on Open MPI's own components, and the choice of the best forced algorithm.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

set -- barrier ibarrier
for op in alltoall alltoallv alltoallw allgather allgatherv bcast allreduce reduce \
    reduce_scatter reduce_scatter_block gather gatherv scatter scatterv; do
    set -- "$@" "$op:0,12,70000" "i$op:0,12,70000"
done
bench 0 5 --root 3 --contenders default,torus "$@"
lines 86 out ',5,5,default,,,ok,2,'
lines 86 out ',torus,,,unavailable,,,,,,,,0$'
has err 'torus: not measured: the torus component is not loaded'

bench 0 3 --contenders forced alltoall:1K bcast:64K allreduce:1K iallreduce:4 barrier \
    gatherv:1K allgatherv:1K
lines 5 out ',forced,[a-z_]+,(segmentsize=[0-9]+)?,ok,'
lines 2 out '^(all)?gatherv,.*,unavailable,'
has err 'tried pipeline/8K'
lines 0 err two_proc

bench 0 2 --contenders forced alltoall:1K
has err 'tried two_proc'

# Only Bruck's algorithm is spared a straggler.
export TORUS_TEST_FAULTS=straggler
bench 0 3 --contenders forced alltoall:1K
has out ',forced,modified_bruck,,ok,'

# An algorithm that the job forces is not passed off as the default.
OMPI_MCA_coll_tuned_alltoall_algorithm=3 OMPI_MCA_coll_tuned_allgatherv_algorithm=3 \
    bench 0 3 --contenders default alltoall:1K allgatherv:1K
holds alltoall default 'median >= 0.2'
has out '^allgatherv,.*,default,ring,'
unset TORUS_TEST_FAULTS

# Where forcing would have no effect, there is no figure.
OMPI_MCA_coll=basic,libnbc bench 0 2 alltoall:1K
has err 'forced: not measured: the tuned component is not loaded'
OMPI_MCA_coll_basic_priority=90 bench 0 2 alltoall:1K
has err 'forced: not measured: basic has a higher priority than tuned'
echo 0 >"$work/rules"
OMPI_MCA_coll_tuned_dynamic_rules_filename=$work/rules bench 0 2 alltoall:1K
has err 'forced: not measured: the rules in .* override forcing'
