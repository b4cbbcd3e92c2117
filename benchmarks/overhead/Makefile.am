AM_CPPFLAGS = $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
LDADD = $(MPI_LIBS)

noinst_PROGRAMS = costs overhead
costs_SOURCES = costs.c meter.c meter.h
costs_LDFLAGS = -export-dynamic
dist_noinst_SCRIPTS = costs.sh overhead.sh
