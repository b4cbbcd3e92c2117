/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "model/transport.h"

#include "mail/inbox.h"

const torus_transport_t torus_tcp = {.packet_bytes = 1448,
                                     .envelope_bytes = 40,
                                     .eager_limit = 65480,
                                     .local_eager_limit = 4040,
                                     .letter_limit = TORUS_MAX_LETTER_BYTES,
                                     .local_inline_limit = 256,
                                     .header_bytes = 100,
                                     .latency = 25e-6,
                                     /* A segment also waits for its receiver's turn on the CPU. */
                                     .round_trip = 100e-6,
                                     .local_latency = 0.5e-6,
                                     .overhead = 5e-6,
                                     .loss_penalty = 0.2};

const torus_transport_t torus_lossless = {.packet_bytes = 4096,
                                          .envelope_bytes = 16,
                                          .eager_limit = 8192,
                                          .local_eager_limit = 4040,
                                          .letter_limit = 8192,
                                          .local_inline_limit = 256,
                                          .header_bytes = 80,
                                          .latency = 2e-6,
                                          .round_trip = 8e-6,
                                          .local_latency = 0.5e-6,
                                          .overhead = 0.3e-6,
                                          .loss_penalty = 0};
