AM_CPPFLAGS = $(MPI_CPPFLAGS) $(BLAS_CFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
LDADD = $(MPI_LIBS) $(BLAS_LIBS)

if HAVE_BLAS
noinst_PROGRAMS = fox/fox
check_PROGRAMS = test/faulty-fox
endif
fox_fox_SOURCES = fox/fox.c
test_faulty_fox_SOURCES = fox/fox.c test/faults.c

dist_check_SCRIPTS = test/fox.sh
TESTS = $(dist_check_SCRIPTS)
AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab' \
        PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs' \
        TOPO_DIR='$(abs_top_builddir)/ompi/mca/topo/torus/.libs';
