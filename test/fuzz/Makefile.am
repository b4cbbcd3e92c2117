# libFuzzer needs clang whatever CC is, so run-fuzzer compiles each target itself.
targets = datagram.c hostlist.c rules.c topology.c
TESTS = $(targets)
TEST_EXTENSIONS = .c
C_LOG_COMPILER = $(srcdir)/run-fuzzer

EXTRA_DIST = $(targets) require.h run-fuzzer corpus

# make -j2 fuzz FUZZ_SECONDS=600
FUZZ_SECONDS = 60

.PHONY: fuzz fuzz-datagram fuzz-hostlist fuzz-rules fuzz-topology
fuzz: fuzz-datagram fuzz-hostlist fuzz-rules fuzz-topology
fuzz-datagram fuzz-hostlist fuzz-rules fuzz-topology:
	$(srcdir)/run-fuzzer $(srcdir)/$(@:fuzz-%=%).c $(FUZZ_SECONDS)

clean-local:
	rm -rf work
