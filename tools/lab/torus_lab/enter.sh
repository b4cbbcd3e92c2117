#!/bin/sh
# enter HOST COMMAND...        runs a command on one of the lab's hosts
# enter --rsh HOST WORDS...    gives the words to a shell there, as ssh does for mpirun
#
# The name is only compared, never expanded. The environment and the working directory are kept.

lab_state=/run/torus-lab

if [ "$1" = --rsh ]; then
    lab_host=$2
    shift 2
    set -- "$lab_host" /bin/sh -c "$*"
fi

lab_found=
while read -r lab_label lab_address lab_name; do
    if [ "$1" = "$lab_name" ] || [ "$1" = "$lab_address" ]; then
        lab_found=$lab_label
        break
    fi
done <"$lab_state/hosts"
if [ -z "$lab_found" ]; then
    printf 'torus-lab: no host is called %s\n' "$1" >&2
    exit 255
fi
shift

# shellcheck disable=SC2016 # the inner shell expands these
exec "$lab_state/nsenter" --net="/run/netns/$lab_found" --uts="$lab_state/$lab_found/uts" \
    "$lab_state/unshare" --mount --propagation unchanged /bin/sh -c \
    '"$1/mount" -n --bind "$1/$2/shm" /dev/shm && shift 2 && exec "$@"' \
    torus-lab "$lab_state" "$lab_found" "$@"
