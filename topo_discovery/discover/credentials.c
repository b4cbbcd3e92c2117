/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* net-snmp's own reader is not used: it follows includes, and its warnings quote the lines. */

#include "discover/credentials.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/ascii.h"
#include "base/unicode.h"
#include "common/memory.h"

#define SPACE " \t\r\n"
#define MAX_LINE_BYTES 1024
#define MAX_LINES 10000
#define NO_VALUE "the value is empty, or lacks its closing quote"

static const char *const keywords[TORUS_SNMP_SETTINGS] = {
    [TORUS_SNMP_VERSION] = "defVersion",
    [TORUS_SNMP_COMMUNITY] = "defCommunity",
    [TORUS_SNMP_USER] = "defSecurityName",
    [TORUS_SNMP_LEVEL] = "defSecurityLevel",
    [TORUS_SNMP_CONTEXT] = "defContext",
    [TORUS_SNMP_AUTH_TYPE] = "defAuthType",
    [TORUS_SNMP_PRIV_TYPE] = "defPrivType",
    [TORUS_SNMP_PASSPHRASE] = "defPassphrase",
    [TORUS_SNMP_AUTH_PASSPHRASE] = "defAuthPassphrase",
    [TORUS_SNMP_PRIV_PASSPHRASE] = "defPrivPassphrase"};

/* These look like syntax, but would be sent as part of the secret. */
static const char *check_bare(const char *value)
{
    if ('\'' == *value) {
        return "single quotes do not quote: put the value in double quotes";
    }
    if ('#' == *value || NULL != strstr(value, " #") || NULL != strstr(value, "\t#")) {
        return "give a comment its own line, or put the value in double quotes";
    }
    return '\0' == *value ? NO_VALUE : NULL;
}

/* In place. Returns what is wrong with the value, or NULL. */
static const char *unquote(char *value)
{
    char *to = value;
    const char *from = value + 1;

    if ('"' != *value) {
        return check_bare(value);
    }
    for (; '\0' != *from && '"' != *from; ++from) {
        from += '\\' == *from && '\0' != from[1];
        *to++ = *from;
    }
    *to = '\0';
    if ('"' != *from || to == value) {
        return NO_VALUE;
    }
    from += 1 + strspn(from + 1, SPACE);
    return '\0' == *from || '#' == *from ? NULL : "only a comment may follow the closing quote";
}

static void forget(char *value)
{
    if (NULL != value) {
        explicit_bzero(value, strlen(value));
    }
    free(value);
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(torus_credentials_t *credentials, char *line, int number)
{
    line += torus_starts_with(line, TORUS_BYTE_ORDER_MARK) ? strlen(TORUS_BYTE_ORDER_MARK) : 0;
    for (size_t end = strlen(line); end > 0 && NULL != strchr(SPACE, line[end - 1]); --end) {
        line[end - 1] = '\0';
    }
    char *keyword = line + strspn(line, SPACE);
    const size_t length = strcspn(keyword, SPACE);
    char *value = keyword + length + strspn(keyword + length, SPACE);

    keyword[length] = '\0';
    for (int i = 0; i < TORUS_SNMP_SETTINGS; ++i) {
        if (torus_same_word(keyword, keywords[i])) {
            const char *fault = unquote(value);

            if (NULL != fault) {
                return fault;
            }
            forget(credentials->values[i]);
            credentials->values[i] = torus_need(strdup(value));
            credentials->lines[i] = number;
            return NULL;
        }
    }
    /* Comments pass, and so do the settings of net-snmp's own tools, such as "mibs". */
    return torus_starts_with(keyword, "def") ? "unknown or unsupported keyword" : NULL;
}

torus_status_t torus_credentials_read(const char *path, torus_credentials_t *credentials,
                                      torus_error_t *error)
{
    FILE *stream = fopen(path, "r");
    char line[MAX_LINE_BYTES + 2];
    const char *fault = NULL;
    int number = 0;
    struct stat facts;
    torus_status_t status = TORUS_OK;

    *credentials = (torus_credentials_t){.path = path};
    if (NULL == stream) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s: %s", path, strerror(errno));
    }
    credentials->is_public = 0 == fstat(fileno(stream), &facts) && 0 != (facts.st_mode & S_IROTH);
    while (NULL == fault && NULL != fgets(line, sizeof(line), stream)) {
        if (++number > MAX_LINES || (NULL == strchr(line, '\n') && !feof(stream))) {
            fault = "not a text file of at most 10000 lines of 1024 bytes";
        } else {
            fault = read_line(credentials, line, number);
        }
    }
    if (NULL != fault) {
        status = torus_fail(error, TORUS_ERR_INPUT, "%s:%d: %s", path, number, fault);
    } else if (ferror(stream)) {
        status = torus_fail(error, TORUS_ERR_INPUT, "%s: %s", path, strerror(errno));
    }
    explicit_bzero(line, sizeof(line));
    fclose(stream);
    return status;
}

torus_status_t torus_credentials_refuse(const torus_credentials_t *credentials,
                                        torus_snmp_setting_t setting, const char *what,
                                        torus_error_t *error)
{
    if (NULL == credentials->values[setting]) {
        return torus_fail(error, TORUS_ERR_INPUT, "%s: %s is missing", credentials->path,
                          keywords[setting]);
    }
    return torus_fail(error, TORUS_ERR_INPUT, "%s:%d: %s must be %s", credentials->path,
                      credentials->lines[setting], keywords[setting], what);
}

void torus_credentials_clear(torus_credentials_t *credentials)
{
    for (int i = 0; i < TORUS_SNMP_SETTINGS; ++i) {
        forget(credentials->values[i]);
    }
    *credentials = (torus_credentials_t){0};
}
