/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Loads YAML with libyaml, within limits. */

#ifndef TORUS_TOPO_YAML_DOCUMENT_H
#define TORUS_TOPO_YAML_DOCUMENT_H

#include <yaml.h>

#include "topo/input.h"

/* Loads the one document of a file, which the caller deletes, or says on stderr why it cannot. */
bool torus_load_yaml(const torus_input_t *input, yaml_document_t *document);

#endif
