/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bounds.h"

static torus_status_t fail_with_errno(torus_error_t *error)
{
    return torus_fail(error, TORUS_ERR_INPUT, "%s", strerror(errno));
}

static torus_status_t check_kind(const struct stat *about, torus_error_t *error)
{
    if (!S_ISREG(about->st_mode)) {
        return torus_fail(error, TORUS_ERR_INPUT, "is a %s, not a regular file",
                          S_ISDIR(about->st_mode)    ? "directory"
                          : S_ISFIFO(about->st_mode) ? "pipe"
                          : S_ISSOCK(about->st_mode) ? "socket"
                                                     : "device");
    }
    if (about->st_size > (off_t) TORUS_MAX_FILE_BYTES) {
        return torus_fail(error, TORUS_ERR_INPUT, "is larger than %d MiB", TORUS_MAX_FILE_MIB);
    }
    return TORUS_OK;
}

/* Stops at the end of the file, or when capacity bytes are in. */
static torus_status_t fill(int descriptor, char *bytes, size_t capacity, size_t *length,
                           torus_error_t *error)
{
    while (*length < capacity) {
        ssize_t count = read(descriptor, bytes + *length, capacity - *length);
        if (0 == count) {
            break;
        }
        if (count > 0) {
            *length += (size_t) count;
        } else if (EINTR != errno) {
            return fail_with_errno(error);
        }
    }
    return TORUS_OK;
}

static torus_status_t load(int descriptor, char **bytes, size_t *length, torus_error_t *error)
{
    struct stat about;
    if (0 != fstat(descriptor, &about)) {
        return fail_with_errno(error);
    }
    torus_status_t status = check_kind(&about, error);
    if (TORUS_OK != status) {
        return status;
    }
    size_t size = (size_t) about.st_size;
    *bytes = malloc(size + 1);
    if (NULL == *bytes) {
        return torus_fail(error, TORUS_ERR_MEMORY, "out of memory");
    }
    status = fill(descriptor, *bytes, size + 1, length, error);
    /* Part of a topology is often a valid topology, so it must not pass for the whole. */
    if (TORUS_OK == status && size != *length) {
        return torus_fail(error, TORUS_ERR_INPUT, "changed size while it was being read");
    }
    return status;
}

torus_status_t torus_file_load(const char *path, char **bytes, size_t *length, torus_error_t *error)
{
    *bytes = NULL;
    *length = 0;
    /* Merely opening a device can have effects, so look first; and again once it is open. */
    struct stat about;
    torus_status_t status =
        0 == stat(path, &about) ? check_kind(&about, error) : fail_with_errno(error);
    if (TORUS_OK != status) {
        return status;
    }
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail_with_errno(error);
    }
    status = load(descriptor, bytes, length, error);
    close(descriptor);
    if (TORUS_OK != status) {
        free(*bytes);
        *bytes = NULL;
    }
    return status;
}
