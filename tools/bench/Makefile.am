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
    options.c options.h \
    team.c team.h \
    text.c text.h \
    workload.c workload.h
LDADD = libbench.la $(CORE_LIBS) $(MPI_LIBS) -lm

bin_PROGRAMS = torus-bench
torus_bench_SOURCES = main.c
