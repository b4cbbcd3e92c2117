AM_CPPFLAGS = $(CORE_CPPFLAGS) -I$(top_srcdir)/tools
AM_CFLAGS = $(TORUS_CFLAGS)

noinst_PROGRAMS = counts
counts_SOURCES = chains.c chains.h counts.c planned.c planned.h stock.c stock.h tally.c tally.h
# Of torus-bench, it takes only the writing of sizes. That library comes last, since it has a
# torus_collectives of its own.
counts_LDADD = $(top_builddir)/ompi/mca/coll/torus/libtorus_core.la \
    $(top_builddir)/tools/bench/libbench.la

EXTRA_DIST = four-hosts.conf four-spines.conf hosts.py odd-bond.conf results.md test_counts.py \
    three-hosts.conf two-hosts.conf \
    torus_hosts/__init__.py torus_hosts/cli.py torus_hosts/contenders.py torus_hosts/peers.py \
    torus_hosts/rails.py
TEST_EXTENSIONS = .py

if HAVE_PYTHON
TESTS = test_counts.py
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export COUNTS='$(abs_builddir)/counts';
endif
