#!/bin/sh
# libtorus in a lab of unequal hosts, without the plug-in and then with it.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../commands.sh"

need_lab
export OMPI_MCA_btl_vader_single_copy_mechanism=none

# job RANKS PROGRAM...: neither it nor the library may print anything else.
job() {
    exits 0 "$LAB" run "$srcdir/../mpi/cluster.conf" --unshaped --quiet --ranks-per-host 2 \
        --order shuffled --seed 6 -- "${MPIRUN:?}" -n "$@"
    lines 1 out .
    has out '^right$'
    lines 0 err .
}

seed=${TORUS_SEED:-0}
rounds=${TORUS_ROUNDS:-25}
export OMPI_MCA_coll_torus_priority=-1
job 7 ./transfers "$seed" "$rounds"
job 2 ./transfers $((seed + 1000)) "$rounds"
job 1 ./transfers $((seed + 2000)) "$rounds"
mkdir "$work/.openmpi"
job 4 ./misuse "$work"

# The lab's own network is flat here: only libtorus needs to see the sites.
echo 'SwitchName=all Nodes=a[0-2],b[0-1],c0' >"$work/flat.conf"
exits 0 "$LAB" run "$work/flat.conf" --unshaped --quiet --ranks-per-host 2 --order shuffled -- \
    "$MPIRUN" --mca coll_torus_topology "$srcdir/sites.conf" ./halos "$seed" 15
has out '^right$'

export OMPI_MCA_coll_torus_priority=45 OMPI_MCA_coll_torus_force=1
export OMPI_MCA_mca_base_component_path="${PLUGIN_DIR:?}:SYSTEM_DEFAULT"
job 4 ./transfers $((seed + 3000)) "$rounds"

# It exports what its header declares, and can neither print nor abort.
nm -D --defined-only "${LIBRARY:?}" | awk '{ print $3 }' | sort >"$work/exported"
grep -o 'torus_[a-z_]*(' "$srcdir/../../libtorus/torus.h" | tr -d '(' | sort -u >"$work/declared"
exits 0 diff "$work/declared" "$work/exported"
while read -r function; do
    grep -qw "$function" "$srcdir/../../libtorus/libtorus.3" || fail "libtorus.3 lacks $function"
done <"$work/declared"
exits 0 nm -D --undefined-only "$LIBRARY"
has out MPI_Isend
lines 0 out ' (abort|_?exit|MPI_Abort|stdout|stderr|puts|printf|perror|__assert_fail)(@|$)'
