AM_CPPFLAGS = $(DISCOVERY_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

bin_PROGRAMS = torus-topo
torus_topo_SOURCES = main.c
torus_topo_LDADD = ../collect/libcollect.la ../discover/libdiscover.la $(DISCOVERY_LIBS)
