/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Limits on a topology file, far above any real site. TORUS_MAX_DEPTH is in topology/tree.h. */

#ifndef TORUS_BOUNDS_H
#define TORUS_BOUNDS_H

/* A fuzzer needs limits that it can reach thousands of times a second. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define TORUS_MAX_HOSTS 2000
#define TORUS_MAX_SWITCHES 100
#define TORUS_MAX_INCLUDES 30
#else
#define TORUS_MAX_HOSTS 1000000 /* names in all Nodes= lists, repeats included */
#define TORUS_MAX_SWITCHES 100000
#define TORUS_MAX_INCLUDES 10000
#endif

#define TORUS_MAX_CHILDREN TORUS_MAX_HOSTS /* names in all Switches= lists */
#define TORUS_MAX_RANGE 65536              /* numbers in one range of a host list, as in Slurm */
#define TORUS_MAX_BRACKETS 8               /* pairs in one name */
#define TORUS_MAX_NAME 255
#define TORUS_MAX_CABLES 4096
#define TORUS_MAX_INCLUDE_DEPTH 16
#define TORUS_MAX_FILE_MIB 64 /* a file and all that it includes */
#define TORUS_MAX_FILE_BYTES ((size_t) TORUS_MAX_FILE_MIB << 20)

#endif
