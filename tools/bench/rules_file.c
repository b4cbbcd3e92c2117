/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "rules_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

#define PERMISSIONS (S_IRWXU | S_IRWXG | S_IRWXO)
#define READ_WRITE (S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)

typedef struct {
    char target[PATH_MAX]; /* behind any symbolic link */
    char path[PATH_MAX + sizeof(".XXXXXX")];
    FILE *stream;
} draft_t;

static bool holds_nothing(const char *path)
{
    struct stat about;
    return 0 == stat(path, &about) ? S_ISREG(about.st_mode) && 0 == about.st_size : ENOENT == errno;
}

static bool is_regular(const char *path)
{
    struct stat about;
    return 0 == stat(path, &about) && S_ISREG(about.st_mode);
}

torus_status_t torus_rules_file_load(const char *path, const torus_bench_site_t *site,
                                     torus_rules_t **rules, torus_error_t *error)
{
    torus_error_t cause;
    if (NULL == path || holds_nothing(path)) {
        *rules = torus_rules_create(site->tree);
        if (NULL == *rules) {
            return torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
        }
        if (site->addressed) {
            torus_rules_forget_tree(*rules);
        }
        return TORUS_OK;
    }
    torus_status_t status = torus_rules_read(path, rules, &cause);
    if (TORUS_OK == status && !site->addressed && !torus_rules_fit_tree(*rules, site->tree)) {
        status = torus_fail(&cause, TORUS_ERR_INPUT, "%s: made for another topology", path);
        torus_rules_free(*rules);
        *rules = NULL;
    }
    const char *advice =
        is_regular(path) ? "remove the file, or name another" : "name another file";
    return TORUS_OK == status ? status : torus_fail(error, status, "%s; %s", cause.text, advice);
}

static mode_t mode_for(const char *path)
{
    struct stat about;
    if (0 == stat(path, &about)) {
        return about.st_mode & PERMISSIONS;
    }
    mode_t mask = umask(0);
    umask(mask);
    return READ_WRITE & ~mask;
}

/* Unlike realpath(), it also follows a link to a file that is yet to be made. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    char link[PATH_MAX];
    size_t kept = 0;
    for (int links = 0; links <= MAX_LINKS; ++links) {
        if (kept + strlen(path) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return false;
        }
        snprintf(target + kept, PATH_MAX - kept, "%s", path);
        const ssize_t length = readlink(target, link, sizeof(link) - 1);
        if (length < 0) {
            return EINVAL == errno || ENOENT == errno;
        }
        link[length] = '\0';
        const char *slash = strrchr(target, '/');
        kept = '/' == link[0] || NULL == slash ? 0 : (size_t) (slash + 1 - target);
        path = link;
    }
    errno = ELOOP;
    return false;
}

/* Leaves the cause of a failure in errno. */
static bool open_draft(draft_t *draft, const char *path)
{
    if (!follow_links(path, draft->target)
        || (0 != access(draft->target, W_OK) && ENOENT != errno)) {
        return false;
    }
    snprintf(draft->path, sizeof(draft->path), "%s.XXXXXX", draft->target);
    int descriptor = mkstemp(draft->path);
    draft->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (descriptor >= 0 && NULL == draft->stream) {
        close(descriptor);
        unlink(draft->path);
    }
    return NULL != draft->stream;
}

static torus_status_t cannot_write(const char *path, torus_error_t *error)
{
    return torus_fail(error, TORUS_ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
}

torus_status_t torus_rules_file_probe(const char *path, torus_error_t *error)
{
    draft_t draft;
    if (!open_draft(&draft, path)) {
        return cannot_write(path, error);
    }
    fclose(draft.stream);
    unlink(draft.path);
    return TORUS_OK;
}

torus_status_t torus_rules_file_save(const char *path, const torus_rules_t *rules,
                                     torus_error_t *error)
{
    draft_t draft;
    if (!open_draft(&draft, path)) {
        return cannot_write(path, error);
    }
    int descriptor = fileno(draft.stream);
    torus_rules_write(rules, draft.stream);
    bool ok = 0 == fflush(draft.stream) && !ferror(draft.stream)
              && 0 == fchmod(descriptor, mode_for(draft.target)) && 0 == fsync(descriptor);
    ok = 0 == fclose(draft.stream) && ok && 0 == rename(draft.path, draft.target);
    if (ok) {
        return TORUS_OK;
    }
    torus_status_t status = cannot_write(path, error);
    unlink(draft.path);
    return status;
}
