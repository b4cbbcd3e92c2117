#!/bin/sh
# What many communicators and many requests cost, as medians of five jobs. `benchmarks/run BUILD
# overhead` starts this in the build folder, inside a lab.
set -eu

export OMPI_MCA_mca_base_component_path="$PWD/ompi/mca/coll/torus/.libs:SYSTEM_DEFAULT"

# median COMPONENTS ARGUMENT...
median() {
    components=$1
    shift
    for _ in 1 2 3 4 5; do
        mpirun -n 2 --mca coll "$components" benchmarks/overhead/overhead "$@" </dev/null
    done | sort -g | sed -n 3p
}

echo "Each line: Open MPI alone, then torus."
while read -r what count unit; do
    echo "$count $what: $(median ^torus "$what" "$count"), $(median '' "$what" "$count") $unit"
done <<END
communicators 10000 MiB
requests 2000 s
requests 20000 s
END
