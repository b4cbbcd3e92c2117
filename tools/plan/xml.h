/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Names from a topology file, as text in the pictures of torus-plan and torus-partition. */

#ifndef TORUS_PLAN_XML_H
#define TORUS_PLAN_XML_H

#include <stdio.h>

/*
 * Writes a name as XML text, of at most this many characters: a longer one loses its middle. What
 * is not UTF-8, or not printable, becomes U+FFFD.
 */
void torus_xml_name(FILE *out, const char *name, size_t most);

#endif
