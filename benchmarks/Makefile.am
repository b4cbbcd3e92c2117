SUBDIRS = matrix overhead peers
EXTRA_DIST = README.md figures.sh partition.sh run
