#!/bin/sh
# A program that has only an MPI session, and no MPI_COMM_WORLD, is served and warned like any other.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../commands.sh"

need_lab
export OMPI_MCA_mca_base_component_path="${TOP:?}/ompi/mca/coll/torus/.libs:SYSTEM_DEFAULT"

job() {
    exits 0 "$LAB" run "$srcdir/../../examples/topologies/two-by-two.conf" --quiet --unshaped -- \
        "${MPIRUN:?}" --mca coll_torus_stats 1 "$@" ./unmodified session
    lines 4 out ': right$'
}

job
has err '^torus: stats alltoall [^f]'
job --mca coll_torus_topology absent.conf
lines 1 err '^torus: host .* cannot read its topology'
