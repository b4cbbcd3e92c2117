AM_CPPFLAGS = $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
LDADD = $(MPI_LIBS)

noinst_PROGRAMS = costs overhead
costs_SOURCES = costs.c meter.c meter.h
costs_LDFLAGS = -export-dynamic
dist_noinst_SCRIPTS = costs.sh overhead.sh

dist_check_SCRIPTS = budget.sh
TESTS = budget.sh
AM_TESTS_ENVIRONMENT = export BUILD='$(abs_top_builddir)';
