#!/bin/sh
# What torus costs a job that it does not help. `benchmarks/run BUILD overhead` starts this in the
# build folder, inside a lab.
set -eu

program=$PWD/benchmarks/overhead/overhead
export OMPI_MCA_mca_base_component_path="$PWD/ompi/mca/coll/torus/.libs:SYSTEM_DEFAULT"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# instructions CALL ROUNDS: those that rank 0 runs inside the plug-in.
instructions() {
    mpirun -n 1 valgrind -q --tool=callgrind --callgrind-out-file="$work/out" --compress-strings=no \
        --compress-pos=no "$program" "$@" : -n 1 "$program" "$@" >/dev/null 2>"$work/log"
    awk '/^ob=/ { ours = /mca_coll_torus/ }
         /^calls=/ { getline; next }
         ours && /^[0-9]/ { sum += $2 }
         END { print sum }' "$work/out"
}

# Small reductions are handed on by their size, the rest only when they are turned off.
export OMPI_MCA_coll_torus_alltoall_algorithm=fallback OMPI_MCA_coll_torus_gather_algorithm=fallback
export OMPI_MCA_coll_torus_allgather_algorithm=fallback
for call in allreduce alltoall gather barrier iallgather; do
    few=$(instructions $call 100)
    many=$(instructions $call 600)
    echo "$call, handed on: $(((many - few) / 500)) instructions"
done

# In turns, so that a change in the machine's speed hits both alike.
for _ in 1 2 3 4 5 6 7; do
    mpirun -n 2 --mca coll ^torus "$program" dup 10000 >>"$work/stock"
    mpirun -n 2 "$program" dup 10000 >>"$work/torus"
done
for name in stock torus; do
    echo "10,000 rounds of dup and free, $name: $(sort -g "$work/$name" | sed -n 4p) s"
done
