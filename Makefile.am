ACLOCAL_AMFLAGS = -I m4

SUBDIRS = ompi/mca/coll/torus ompi/mca/topo/torus \
          tools/verify tools/bench tools/plan tools/lab tools/matrix tools/overhead topo_discovery \
          test/unit test/fuzz test/mpi test/grid test/lab test/site test/multicast test/discovery examples

EXTRA_DIST = config AUTHORS LICENSE README.md quickstart docs examples/topologies test/commands.sh
