#!/bin/sh
# Starts Hydra's proxy on one of the lab's hosts, by the agent that the lab gives to Open MPI.

# shellcheck disable=SC2086,SC2154 # the lab sets it to a program and an option
exec $OMPI_MCA_plm_rsh_agent "$@"
