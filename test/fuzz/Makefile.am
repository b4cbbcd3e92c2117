# libFuzzer needs clang whatever CC is, so run-fuzzer compiles each target itself.
TESTS = hostlist.c topology.c
TEST_EXTENSIONS = .c
C_LOG_COMPILER = $(srcdir)/run-fuzzer

EXTRA_DIST = $(TESTS) require.h run-fuzzer corpus

# make -j2 fuzz FUZZ_SECONDS=600
FUZZ_SECONDS = 60

.PHONY: fuzz fuzz-hostlist fuzz-topology
fuzz: fuzz-hostlist fuzz-topology
fuzz-hostlist fuzz-topology:
	$(srcdir)/run-fuzzer $(srcdir)/$(@:fuzz-%=%).c $(FUZZ_SECONDS)

clean-local:
	rm -rf work
