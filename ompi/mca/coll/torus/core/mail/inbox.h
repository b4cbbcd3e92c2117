/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One process's inbox in its host's shared memory: a ring of letters that all the host's processes
 * write, and only its owner reads. No writer waits for another. All zero is empty.
 */

#ifndef TORUS_INBOX_H
#define TORUS_INBOX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TORUS_CACHE_LINE ((size_t) 64)
/* Half of it holds more short messages than Open MPI's own transport takes without their receiver.
 */
#define TORUS_INBOX_BYTES ((size_t) 256 << 10)
/* 16 KiB and a header. Past that, the PML's single copy is worth its handshake. */
#define TORUS_MAX_LETTER_BYTES (((size_t) 16 << 10) + TORUS_CACHE_LINE)

typedef struct {
    uint32_t comm;
    int32_t tag;
    int32_t rank;        /* of the sender, in that communicator */
    int16_t neighbour;   /* the sender's inbox */
    uint16_t generation; /* of the communicator, whose number is used again */
    uint64_t length : 63;
    uint64_t is_announced : 1; /* the bytes come by another way */
} torus_envelope_t;

/* It starts at a cache line. */
typedef struct {
    _Atomic uint64_t size; /* in whole lines; 0 until the rest has been written */
    torus_envelope_t envelope;
    char bytes[];
} torus_letter_t;

/* The counts never wrap, and lie two lines apart, since processors fetch lines in pairs. */
typedef struct {
    _Alignas(2 * TORUS_CACHE_LINE) _Atomic uint64_t reserved;
    _Alignas(2 * TORUS_CACHE_LINE) _Atomic uint64_t taken;
    /* A letter that starts near the end runs on past it, and as much is skipped at the start. */
    _Alignas(2 * TORUS_CACHE_LINE) char ring[TORUS_INBOX_BYTES + TORUS_MAX_LETTER_BYTES
                                             + TORUS_CACHE_LINE];
} torus_inbox_t;

static inline size_t torus_enclosed_bytes(const torus_envelope_t *envelope)
{
    return envelope->is_announced ? 0 : envelope->length;
}

static inline torus_letter_t *torus_inbox_letter(torus_inbox_t *inbox, uint64_t position)
{
    return (torus_letter_t *) &inbox->ring[position % TORUS_INBOX_BYTES];
}

/* One writer's view of an inbox. All zero but the share is how it starts. */
typedef struct {
    uint64_t share; /* of the second half, so that a writer that runs far ahead stops no other */
    uint64_t used;  /* of that share */
    uint64_t end;   /* of its last letter */
    uint64_t taken;
} torus_writer_t;

/* How much of its share the writer would then have used, or UINT64_MAX if the ring has no room. */
static inline uint64_t torus_share_needed(const torus_writer_t *writer, uint64_t position,
                                          uint64_t size)
{
    if (position + size <= writer->taken + TORUS_INBOX_BYTES / 2) {
        return 0;
    }
    return position + size > writer->taken + TORUS_INBOX_BYTES
               ? UINT64_MAX
               : size + (writer->end > writer->taken ? writer->used : 0);
}

/* Returns false if the writer has no room there. */
static inline bool torus_inbox_put(torus_inbox_t *inbox, torus_writer_t *writer,
                                   const torus_envelope_t *envelope, const void *bytes)
{
    const size_t length = torus_enclosed_bytes(envelope);
    const uint64_t size = (sizeof(torus_letter_t) + length + TORUS_CACHE_LINE - 1)
                          / TORUS_CACHE_LINE * TORUS_CACHE_LINE;
    uint64_t position = atomic_load_explicit(&inbox->reserved, memory_order_relaxed);
    uint64_t needed = 0;

    do {
        /* The owner's count is read only when it matters, since that misses the cache. */
        if (0 != (needed = torus_share_needed(writer, position, size))) {
            writer->taken = atomic_load_explicit(&inbox->taken, memory_order_acquire);
            needed = torus_share_needed(writer, position, size);
        }
        if (needed > writer->share) {
            return false;
        }
    } while (!atomic_compare_exchange_weak_explicit(&inbox->reserved, &position, position + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    writer->used = needed;
    writer->end = position + size;

    torus_letter_t *letter = torus_inbox_letter(inbox, position);

    letter->envelope = *envelope;
    if (0 != length) {
        memcpy(letter->bytes, bytes, length);
    }
    atomic_store_explicit(&letter->size, size, memory_order_release);
    return true;
}

/* The oldest letter, or NULL. */
static inline torus_letter_t *torus_inbox_first(torus_inbox_t *inbox)
{
    torus_letter_t *letter =
        torus_inbox_letter(inbox, atomic_load_explicit(&inbox->taken, memory_order_relaxed));

    return 0 == atomic_load_explicit(&letter->size, memory_order_acquire) ? NULL : letter;
}

/* A later letter may start at any of its lines, so none of them may look written. */
static inline void torus_inbox_remove(torus_inbox_t *inbox, torus_letter_t *first)
{
    const uint64_t size = atomic_load_explicit(&first->size, memory_order_relaxed);

    for (char *line = (char *) first; line < (char *) first + size; line += TORUS_CACHE_LINE) {
        atomic_store_explicit(&((torus_letter_t *) line)->size, 0, memory_order_relaxed);
    }
    atomic_store_explicit(&inbox->taken,
                          atomic_load_explicit(&inbox->taken, memory_order_relaxed) + size,
                          memory_order_release);
}

#endif
