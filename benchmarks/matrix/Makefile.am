EXTRA_DIST = matrix.py hydra-rsh.sh yield.c test_matrix.py \
    results.csv results.md results.svg \
    torus_matrix/__init__.py torus_matrix/cells.py \
    torus_matrix/cli.py torus_matrix/contenders.py torus_matrix/estimate.py torus_matrix/lab.py \
    torus_matrix/measure.py torus_matrix/mpich.py torus_matrix/plot.py torus_matrix/results.py \
    torus_matrix/summary.py torus_matrix/tables.py
TEST_EXTENSIONS = .py

if HAVE_PYTHON
TESTS = test_matrix.py
PY_LOG_COMPILER = $(PYTHON) -B
endif
