#!/bin/sh
# The differential test and the cases about lifetimes, with the plug-in under ASan and UBSan.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
runtime=$($CC -print-file-name=libasan.so)
[ -e "$runtime" ] || skip "$CC has no libasan.so"

# The real plug-in is rebuilt whenever one of its sources changes.
plugin=$PWD/sanitized/mca_coll_torus.so
if [ ! -e "$plugin" ] || [ -n "$(find "$PLUGIN_DIR/mca_coll_torus.so" -newer "$plugin")" ]; then
    sanitize='-fsanitize=address,undefined -fno-sanitize-recover=all'
    mkdir -p sanitized "$work/objects"
    # shellcheck disable=SC2016 # the inner shell expands these
    find "$PLUGIN_SOURCE" -name '*.c' -print0 | xargs -0 -n 1 -P "$(nproc)" sh -c \
        "$CC $PLUGIN_CFLAGS $sanitize"' -w -g -fPIC -fno-omit-frame-pointer -I"$PLUGIN_SOURCE" \
            -I"$PLUGIN_SOURCE/core" -I"$PLUGIN_DIR/.." \
            -c -o "$(mktemp "$0/XXXXXX.o")" "$1"' "$work/objects"
    # shellcheck disable=SC2086 # lists of words
    $CC $sanitize -shared -o "$plugin" "$work"/objects/*.o $PLUGIN_LIBS
fi

# Nothing is unloaded, or the plug-in could get another library's addresses, and so its leaks.
echo 'int dlclose(void *handle) { return 0; }' | $CC -shared -fPIC -x c -o "$work/keep.so" -

export OMPI_MCA_mca_base_component_path="$PWD/sanitized:SYSTEM_DEFAULT"
# On its own sub-communicators, han never releases the module that it has saved for Barrier.
export OMPI_MCA_coll_han_priority=-1
export UBSAN_OPTIONS=print_stacktrace=1:abort_on_error=1
# Errors abort. Open MPI leaks a good deal itself, so leaks are only logged, and sorted below.
export ASAN_OPTIONS="abort_on_error=1:exitcode=0:log_path=$work/report:\
stack_trace_format='    #%n %f %S %m'"

# A leak is ours if the plug-in itself called the allocator.
our_leaks() {
    awk -v RS= '/leak of/ && /#1 [^\n]*mca_coll_torus\.so/ { print $0 "\n" }' "$work"/report.*
}

# sanitized RANKS PROGRAM ARGUMENT...
sanitized() {
    ranks=$1
    shift
    if ! (torus_job "$ranks" env LD_PRELOAD="$runtime:$work/keep.so" "$@"); then
        grep -h -A 60 'ERROR: AddressSanitizer' "$work"/report.* | head -n 70 >&2
        exit 1
    fi
    grep -q 'LeakSanitizer: detected' "$work"/report.* || skip "LeakSanitizer cannot run here"
    leaks=$(our_leaks | head -n 70)
    [ -z "$leaks" ] || fail "the plug-in leaks:
$leaks"
    rm "$work"/report.*
}

sanitized 7 ./differential --all-apply "${TORUS_SEED:-30000}" "${TORUS_ROUNDS:-1}"
for name in ${TORUS_CASES:-finalize errors_return outstanding start_order freed_handles \
    freed_comm wide_elements}; do
    sanitized 4 ./named-case "$name"
done
export OMPI_MCA_coll_torus_learn=on
sanitized 4 ./named-case learning_floats
