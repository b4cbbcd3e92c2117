AM_CPPFLAGS = $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

check_PROGRAMS = grid-case
grid_case_LDADD = $(OMPI_LIBS)
grid_case_SOURCES = cases.h main.c ranks.c subgrids.c

dist_check_SCRIPTS = grids.sh groups.sh
TESTS = $(dist_check_SCRIPTS)
EXTRA_DIST = cluster.conf groups.conf

AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab' \
        PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs' \
        TOPO_DIR='$(abs_top_builddir)/ompi/mca/topo/torus/.libs';
