EXTRA_DIST = application.py first-calls.md first-calls-5.0.md first_calls.py \
    later-calls.md \
    fast-hosts.conf odd.conf two-hosts.conf \
    inputs/fft.py inputs/salt.lmp inputs/silicon.in inputs/sums.py \
    inputs/water.mdp inputs/water.top \
    torus_sites/__init__.py torus_sites/agent.py torus_sites/applications.py torus_sites/calls.py \
    torus_sites/cells.py torus_sites/clusters.py torus_sites/figures.py torus_sites/lab.py \
    torus_sites/runs.py
