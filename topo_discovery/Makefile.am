SUBDIRS = common collect discover topo probe
