/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Partition files have the syntax of the topology file, but a fixed order of keys. */

#include "grids/partition.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/lexer.h"
#include "errors.h"

#define FORMAT_VERSION 1

/* After its first failure, it reads nothing more and gives zeros. */
typedef struct {
    torus_lexer_t lexer;
    char *rest; /* of the statement; NULL after the last */
    bool has_failed;
} partition_reader_t;

#define REFUSE(reader, ...)                                                                        \
    ((reader)->has_failed || (torus_set_cause(__VA_ARGS__), (reader)->has_failed = true))

static void next_statement(partition_reader_t *reader)
{
    if (NULL != reader->rest && '\0' != *reader->rest) {
        (void) REFUSE(reader, "unexpected '%.40s'", reader->rest);
    }
    if (!reader->has_failed) {
        reader->has_failed =
            TORUS_OK != torus_lexer_next(&reader->lexer, &reader->rest, torus_cause());
    }
}

static const char *take_text(partition_reader_t *reader, const char *wanted)
{
    char *key = NULL;
    char *value = NULL;

    if (reader->has_failed) {
        return "0";
    }
    if (NULL == reader->rest || '\0' == *reader->rest
        || TORUS_OK != torus_take_pair(&reader->rest, &key, &value, torus_cause())
        || 0 != strcasecmp(key, wanted)) {
        (void) REFUSE(reader, "%s= is missing here", wanted);
        return "0";
    }
    return value;
}

static int64_t take_number(partition_reader_t *reader, const char *key, int64_t min, int64_t max)
{
    const char *text = take_text(reader, key);
    const size_t digits = strspn(text, "0123456789");
    const int64_t number = 0 != digits && '\0' == text[digits] ? strtoll(text, NULL, 10) : -1;

    if (number < min || number > max) {
        (void) REFUSE(reader, "%s=%.40s: expected a number from %" PRId64 " to %" PRId64, key, text,
                      min, max);
    }
    return reader->has_failed ? 0 : number;
}

static uint64_t parse_digest(partition_reader_t *reader, const char *key, const char *text)
{
    if (16 != strlen(text) || 16 != strspn(text, "0123456789abcdefABCDEF")) {
        (void) REFUSE(reader, "%s=%.40s: expected 16 hexadecimal digits", key, text);
    }
    return strtoull(text, NULL, 16);
}

static void read_header(partition_reader_t *reader, torus_partition_t *header)
{
    next_statement(reader);
    const int64_t version = take_number(reader, "Version", 1, INT32_MAX);
    if (version > FORMAT_VERSION) {
        (void) REFUSE(reader, "version %" PRId64 " needs a later release of torus", version);
    }
    next_statement(reader);
    header->width = take_number(reader, "Width", 1, TORUS_MAX_SIDE);
    header->height = take_number(reader, "Height", 1, TORUS_MAX_SIDE);
    header->mask_digest = parse_digest(reader, "Mask", take_text(reader, "Mask"));
    next_statement(reader);
    header->size = (int) take_number(reader, "Ranks", 1, TORUS_MAX_SUBDOMAINS);
    const char *topology = take_text(reader, "Topology");
    header->fits_any_topology = 0 == strcasecmp(topology, "any");
    header->fingerprint =
        header->fits_any_topology ? 0 : parse_digest(reader, "Topology", topology);
}

static uint64_t corner_mark(int64_t x, int64_t y)
{
    return torus_hash_word(TORUS_HASH_START, (uint64_t) (x << 32 | y));
}

/* Rectangles tile a larger one exactly when these sums of theirs add up to the larger one's. */
static uint64_t corner_sum(torus_rect_t rect)
{
    const int64_t right = rect.x + rect.width;
    const int64_t bottom = rect.y + rect.height;

    return corner_mark(rect.x, rect.y) - corner_mark(right, rect.y) - corner_mark(rect.x, bottom)
           + corner_mark(right, bottom);
}

static void read_subdomains(partition_reader_t *reader, torus_partition_t *partition)
{
    uint64_t corners = 0;

    for (int rank = 0; rank < partition->size && !reader->has_failed; ++rank) {
        torus_rect_t rect;

        next_statement(reader);
        if (rank != take_number(reader, "Rank", 0, TORUS_MAX_SUBDOMAINS)) {
            (void) REFUSE(reader, "expected Rank=%d", rank);
        }
        partition->subdomains[rank].site = take_number(reader, "Site", 0, partition->size - 1);
        rect.x = take_number(reader, "X", 0, partition->width - 1);
        rect.y = take_number(reader, "Y", 0, partition->height - 1);
        rect.width = take_number(reader, "Width", 0, partition->width - rect.x);
        rect.height = take_number(reader, "Height", 0, partition->height - rect.y);
        partition->subdomains[rank].rect = 0 == rect.width * rect.height ? (torus_rect_t){0} : rect;
        corners += corner_sum(rect);
    }
    next_statement(reader);
    if (NULL == reader->rest || 0 != strcasecmp(reader->rest, "End")) {
        (void) REFUSE(reader, "expected End after %d ranks", partition->size);
    }
    reader->rest = NULL;
    if (corners != corner_sum((torus_rect_t){0, 0, partition->width, partition->height})) {
        (void) REFUSE(reader, "the rectangles overlap, or leave a gap");
    }
    next_statement(reader);
    if (NULL != reader->rest) {
        (void) REFUSE(reader, "nothing may follow End");
    }
}

static torus_code_t parse(partition_reader_t *reader, torus_partition_t **partition)
{
    torus_partition_t header = {0};

    read_header(reader, &header);
    *partition = calloc(1, torus_partition_bytes(header.size));
    if (NULL == *partition) {
        return TORUS_NO_MEMORY();
    }
    **partition = header;
    read_subdomains(reader, *partition);
    return reader->has_failed ? TORUS_E_FILE : TORUS_SUCCESS;
}

torus_code_t torus_partition_read(const char *path, torus_partition_t **partition)
{
    partition_reader_t reader = {0};
    char *bytes = NULL;
    size_t length = 0;

    if (NULL != partition) {
        *partition = NULL;
    }
    if (NULL == path || NULL == partition) {
        return TORUS_NULL_ARGUMENT();
    }
    if (TORUS_OK != torus_file_load(path, &bytes, &length, torus_cause())) {
        return TORUS_RAISE(TORUS_E_FILE, "%.700s: %s", path, torus_last_error());
    }
    reader.has_failed = TORUS_OK != torus_lexer_open(&reader.lexer, bytes, length, torus_cause());
    const torus_code_t code = parse(&reader, partition);

    torus_lexer_close(&reader.lexer);
    free(bytes);
    if (TORUS_SUCCESS == code) {
        return code;
    }
    free(*partition);
    *partition = NULL;
    return TORUS_RAISE(code, "%.700s:%d: %s", path, reader.lexer.line > 0 ? reader.lexer.line : 1,
                       torus_last_error());
}

static void print(const torus_partition_t *partition, FILE *file)
{
    fprintf(file,
            "Version=%d\nWidth=%" PRId64 " Height=%" PRId64 " Mask=%016" PRIx64
            "\nRanks=%d Topology=",
            FORMAT_VERSION, partition->width, partition->height, partition->mask_digest,
            partition->size);
    if (partition->fits_any_topology) {
        fputs("any\n\n", file);
    } else {
        fprintf(file, "%016" PRIx64 "\n\n", partition->fingerprint);
    }
    for (int rank = 0; rank < partition->size; ++rank) {
        const torus_subdomain_t *subdomain = &partition->subdomains[rank];

        fprintf(file,
                "Rank=%d Site=%" PRId64 " X=%" PRId64 " Y=%" PRId64 " Width=%" PRId64
                " Height=%" PRId64 "\n",
                rank, subdomain->site, subdomain->rect.x, subdomain->rect.y, subdomain->rect.width,
                subdomain->rect.height);
    }
    fputs("\nEnd\n", file);
}

torus_code_t torus_partition_write(const torus_partition_t *partition, const char *path)
{
    if (NULL == partition || NULL == path) {
        return TORUS_NULL_ARGUMENT();
    }
    FILE *file = fopen(path, "we");

    if (NULL != file) {
        print(partition, file);
    }
    return torus_close_output(file, path);
}
