# shellcheck shell=sh
# Runs a program, and checks its exit status and what it printed.

set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
touch "$work/out" "$work/err"

fail() {
    echo "FAILED: $*" >&2
    cat "$work/out" "$work/err" >&2
    exit 1
}

# exits STATUS-PATTERN COMMAND...: it leaves the exit status in $status.
exits() {
    wanted=$1
    shift
    echo "$*"
    status=0
    timeout -k 5 120 "$@" >"$work/out" 2>"$work/err" </dev/null || status=$?
    # Open MPI 5.0's mpirun ends its messages with a NUL, and says this if its child is quicker.
    sed -i 's/\x0//g; / setpgid(.*) failed in parent /d' "$work/err"
    # It may also crash after it has reported a rank's failure, with or without torus.
    reported=$(sed -n '/^prterun detected/,$ s/^ *Exit code: *//p' "$work/err")
    [ "$status" != 139 ] || status=${reported:-139}
    echo "$status" | grep -qx "$wanted" || fail "exit status $status, not $wanted"
}

# has out|err PATTERN
has() {
    grep -Eq -- "$2" "$work/$1" || fail "no line of std$1 matches: $2"
}

# lines COUNT out|err PATTERN
lines() {
    [ "$(grep -Ec -- "$3" "$work/$2")" = "$1" ] || fail "not $1 lines of std$2 match: $3"
}

# Skips the rest of the test where no lab can be raised. LAB comes from the Makefile.
need_lab() {
    if ! reason=$("${LAB:?}" check 2>&1); then
        echo "the lab cannot run here: $reason" >&2
        [ "${CI:-}" = true ] || exit 77
        exit 1
    fi
}
