EXTRA_DIST = first_calls.py two-hosts.conf \
    torus_sites/__init__.py torus_sites/agent.py torus_sites/calls.py torus_sites/cells.py \
    torus_sites/clusters.py torus_sites/figures.py torus_sites/lab.py
