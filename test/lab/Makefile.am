lab_tests = test_input.py test_network.py test_sites.py test_mpirun.py test_lifetime.py \
    test_drops.py test_cables.py
EXTRA_DIST = $(lab_tests) echo.py harness.py traffic.py
TEST_EXTENSIONS = .py

if HAVE_PYTHON
check_PROGRAMS = whereami
whereami_CPPFLAGS = $(MPI_CPPFLAGS)
whereami_CFLAGS = $(TORUS_CFLAGS)
whereami_LDADD = $(MPI_LIBS)

TESTS = $(lab_tests)
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export LAB_BUILD='$(abs_top_builddir)' $(MPI_TEST_ENV);
endif
