EXTRA_DIST = test_multicast.py forgery.py noise.py
TEST_EXTENSIONS = .py

if HAVE_PYTHON
check_PROGRAMS = app
app_CPPFLAGS = $(MPI_CPPFLAGS) -I$(top_srcdir)/test/mpi
app_CFLAGS = $(TORUS_CFLAGS) -pthread
app_LDADD = $(MPI_LIBS)

TESTS = test_multicast.py
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = \
    export PYTHONPATH='$(abs_top_srcdir)/test/lab:$(abs_top_srcdir)/test/site' \
    LAB_BUILD='$(abs_top_builddir)' $(MPI_TEST_ENV);
endif
