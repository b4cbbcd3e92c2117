/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "topo/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"
#include "base/file.h"
#include "base/lexer.h"
#include "common/memory.h"
#include "common/reading.h"
#include "topo/formats.h"
#include "topo/text.h"

static void report(FILE *stream, torus_origin_t origin, const char *kind, const char *format,
                   va_list arguments)
{
    torus_error_t cause;

    vsnprintf(cause.text, sizeof(cause.text), format, arguments);
    if (0 == origin.line) {
        torus_say(stream, "%s: %s%s", origin.file, kind, cause.text);
    } else {
        torus_say(stream, "%s:%d: %s%s", origin.file, origin.line, kind, cause.text);
    }
}

bool torus_refuse(torus_origin_t origin, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(stderr, origin, "", format, arguments);
    va_end(arguments);
    return false;
}

void torus_warn(FILE *stream, torus_origin_t origin, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(stream, origin, "warning: ", format, arguments);
    va_end(arguments);
}

bool torus_accept(torus_origin_t origin, torus_status_t status, const torus_error_t *error)
{
    if (TORUS_ERR_MEMORY == status) {
        torus_out_of_memory();
    }
    return TORUS_OK == status || torus_refuse(origin, "%s", error->text);
}

bool torus_refuse_without(const char *file, const char *format, const char *package)
{
    return torus_refuse((torus_origin_t){.file = file},
                        "this torus-topo was built without %s: install the package %s, then "
                        "configure and build again",
                        format, package);
}

static torus_status_t load_pipe(const char *path, char **text, int *line, torus_error_t *error)
{
    /* Opened like this, a pipe that nobody writes to is empty instead of endless. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK);

    if (descriptor < 0) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s", strerror(errno));
    }
    fcntl(descriptor, F_SETFL, 0);
    FILE *stream = torus_need(fdopen(descriptor, "r"));
    const torus_status_t status = torus_read_text(stream, text, line, error);

    fclose(stream);
    return status;
}

static torus_status_t load(const char *path, char **text, int *line, torus_error_t *error)
{
    struct stat about;
    char *bytes = NULL;
    size_t length = 0;

    if (0 == strcmp(path, "-")) {
        return torus_read_text(stdin, text, line, error);
    }
    if (0 == stat(path, &about) && S_ISFIFO(about.st_mode)) {
        return load_pipe(path, text, line, error);
    }
    torus_status_t status = torus_file_load(path, &bytes, &length, error);

    if (TORUS_OK == status) {
        status = torus_take_text(bytes, length, text, line, error);
    }
    free(bytes);
    return status;
}

bool torus_input_open(torus_input_t *input, const char *path)
{
    torus_error_t error;
    int line = 0;

    *input = (torus_input_t){.name = 0 == strcmp(path, "-") ? "stdin" : path};
    const torus_status_t status = load(path, &input->text, &line, &error);

    input->length = NULL == input->text ? 0 : strlen(input->text);
    return torus_accept((torus_origin_t){input->name, line}, status, &error);
}

void torus_input_close(torus_input_t *input)
{
    free(input->text);
    input->text = NULL;
}

torus_origin_t torus_input_origin(const torus_input_t *input, const char *at)
{
    torus_origin_t origin = {input->name, 1};

    for (const char *before = input->text; before < at; ++before) {
        origin.line += '\n' == *before;
    }
    return origin;
}

static bool has_word(const char *line, const char *word)
{
    static const char edges[] = " \t\"[]{}=:;,->";

    for (const char *at = strstr(line, word); NULL != at; at = strstr(at + 1, word)) {
        if ((at == line || NULL != strchr(edges, at[-1]))
            && NULL != strchr(edges, at[strlen(word)])) {
            return true;
        }
    }
    return false;
}

torus_origin_t torus_input_find(const torus_input_t *input, const char *from, const char *word,
                                const char *beside)
{
    char *copy = torus_need(strdup(from));
    char *rest = copy;
    char *line = NULL;

    /* A word that is longer than any name could make the search quadratic. */
    while ('\0' != *word && strlen(word) <= 4 * (size_t) TORUS_MAX_NAME
           && NULL != (line = strsep(&rest, "\n"))) {
        if (has_word(line, word) && (NULL == beside || has_word(line, beside))) {
            from += line - copy;
            break;
        }
    }
    free(copy);
    return torus_input_origin(input, from);
}

bool torus_input_lines(const torus_input_t *input, torus_line_visit_t visit, void *context)
{
    torus_lexer_t lexer;
    torus_error_t error;
    torus_origin_t origin = {.file = input->name};
    bool ok =
        torus_accept(origin, torus_lexer_open(&lexer, input->text, input->length, &error), &error);

    for (char *line = input->text; ok && NULL != line;) {
        const torus_status_t status = torus_lexer_next(&lexer, &line, &error);

        origin.line = lexer.line;
        ok = torus_accept(origin, status, &error) && (NULL == line || visit(line, origin, context));
    }
    torus_lexer_close(&lexer);
    return ok;
}

static bool read_site(torus_site_t *site, const torus_input_t *input)
{
    torus_error_t error;
    torus_status_t status =
        torus_draft_parse(input->text, input->length, input->name, &site->draft, &error);

    if (TORUS_OK == status) {
        status = torus_build_tree(&site->draft, &site->tree, &error);
    }
    if (TORUS_OK == status) {
        status = torus_graph_build(&site->graph, &site->draft, &error);
    }
    if (TORUS_ERR_MEMORY == status) {
        torus_out_of_memory();
    }
    if (TORUS_OK != status) {
        const torus_format_t format = torus_format_by_content(input->text);

        torus_say(stderr, "%s", error.text);
        if (format < TORUS_FORMAT_CONF) {
            torus_say(stderr, "If the file is %s, torus-topo convert makes a topology file of it.",
                      torus_formats[format].title);
        }
    }
    return TORUS_OK == status;
}

bool torus_site_open(torus_site_t *site, const char *path)
{
    torus_input_t input;
    const bool is_open = torus_input_open(&input, path);

    *site = (torus_site_t){.name = input.name};
    const bool ok = is_open && read_site(site, &input);

    torus_input_close(&input);
    return ok;
}

void torus_site_close(torus_site_t *site)
{
    torus_tree_free(site->tree);
    torus_graph_clear(&site->graph);
    torus_draft_clear(&site->draft);
}
