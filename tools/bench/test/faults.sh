#!/bin/sh
# Wrong results are caught, and a call lasts until its last rank is done.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

export TORUS_TEST_FAULTS=third-call
bench 1 3 --contenders default --iterations 5 alltoall:1K bcast:1K
has err 'WRONG RESULT: on rank 2, byte 5 of block 1 in the receive buffer is wrong'
has out '^alltoall,.*,wrong,,,,,'
has out '^bcast,.*,ok,'

# Calls that run back to back are all checked, not just the last.
run 1 -n 3 test/faulty-bench --contenders default --first 5 alltoall:1K
has err 'WRONG RESULT: on rank 2, byte 5 of block 1 in the receive buffer is wrong'

TORUS_TEST_FAULTS=bad-pairwise
bench 1 3 --contenders forced alltoall:1K
has err 'forced pairwise: WRONG RESULT'
has out ',forced,(linear|modified_bruck|linear_sync),,ok,'

TORUS_TEST_FAULTS=no-barrier
bench 1 3 --contenders default --warmup 5 barrier
has err 'a rank left the barrier before the last one entered'

# Rank 2 finishes 0.2 s late, and the clocks are thousands of seconds apart.
TORUS_TEST_FAULTS=straggler,clocks
bench 0 5 --contenders default alltoall:1K barrier
holds alltoall default 'median >= 0.2 && median < 100'
holds barrier default 'median > 0 && median < 100'
