AM_CPPFLAGS = $(CORE_CPPFLAGS) -I$(top_srcdir)/tools
AM_CFLAGS = $(TORUS_CFLAGS)

# Whoever links this adds libtorus_core.la after it.
noinst_LTLIBRARIES = libtorus_verify.la
libtorus_verify_la_SOURCES = \
    barrier.c \
    cells.c \
    cells.h \
    closure.c \
    contract.c \
    contract.h \
    events.c \
    expressions.c \
    expressions.h \
    graph.c \
    graph.h \
    links.c \
    matching.c \
    memory.c \
    memory.h \
    races.c \
    steps.c \
    values.c \
    verifier.h \
    verifier.c \
    verify.h
