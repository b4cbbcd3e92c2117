AM_CPPFLAGS = $(CORE_CPPFLAGS) $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

noinst_LTLIBRARIES = libbench.la
libbench_la_SOURCES = \
    bound.c bound.h \
    collectives.c collectives.h \
    compare.c compare.h \
    contender.c contender.h \
    csv.c table.c report.h \
    cvars.c cvars.h \
    drops.c drops.h \
    forced.c forced.h \
    measure.c measure.h \
    mesh.c mesh.h \
    mesh_bound.c mesh_bound.h \
    options.c options.h \
    rules_file.c rules_file.h \
    search.c search.h \
    site.c site.h \
    text.c text.h \
    tune.c tune.h \
    workload.c workload.h \
    world.c world.h
LDADD = libbench.la $(top_builddir)/ompi/mca/coll/torus/libtorus_core.la $(MPI_LIBS) -lm

bin_PROGRAMS = torus-bench
torus_bench_SOURCES = main.c
dist_man_MANS = torus-bench.1

check_PROGRAMS = test/faulty-bench
test_faulty_bench_SOURCES = main.c test/faults.c

dist_check_SCRIPTS = test/cluster.sh test/faults.sh test/grids.sh test/plugin.sh test/stock.sh \
    test/tune.sh
EXTRA_DIST = test/common.sh
TESTS = $(dist_check_SCRIPTS)
AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs' \
        TOPO_DIR='$(abs_top_builddir)/ompi/mca/topo/torus/.libs' \
        LAB='$(abs_top_builddir)/tools/lab/torus-lab';

if HAVE_CHECK
check_PROGRAMS += test/unit test/tuning
test_unit_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
test_unit_LDADD = $(LDADD) $(CHECK_LIBS)
test_tuning_SOURCES = test/tuning.c test/tuning.h test/rules.c test/rules_file.c
test_tuning_CFLAGS = $(test_unit_CFLAGS)
test_tuning_LDADD = $(test_unit_LDADD)
TESTS += test/unit test/tuning
endif
