SUBDIRS = hosts matrix overhead peers sites
EXTRA_DIST = README.md figures.sh partition.sh slow_links.sh run
