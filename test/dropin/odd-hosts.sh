#!/bin/sh
# What only one rank or one machine knows does not decide how a collective runs.
# shellcheck source=test/dropin/common.sh
. "${srcdir:?}/common.sh"

export TORUS_CELLS='types/*/duplicate/[14]*'

# Monitoring gives the PML another name, on that rank alone.
monitored() {
    torus_job 1 env OMPI_MCA_pml_monitoring_enable=1 ./dropin torus types : \
        -n 3 ./dropin torus types
}

# Machines that were cloned from one image.
one_name() {
    export OMPI_MCA_coll_torus_verbose=1 warnings=any
    # shellcheck disable=SC2016 # the inner shell expands it
    torus_job 6 unshare --uts sh -c 'hostname clone && exec "$@"' sh ./dropin torus types
    grep -q '^torus: communicator 0: 6 ranks on 3 hosts ' "$work/err" ||
        fail "torus did not count 3 hosts"
}

serve_lab "$@"
[ -n "$(wanted monitored one_name)" ] || exit 77
status=0
[ -z "$(wanted monitored)" ] || lab plain shuffled 1 monitored || status=1
[ -z "$(wanted one_name)" ] || lab none switch 2 one_name || status=1
[ "$status" = 0 ]
