/* Reads a Fortran namelist group. The compiler's own reader would do, but for a bad value in the
 * file's last assignment gfortran 12 reports the end of the file, as for an absent group. */
#pragma once

#include <stddef.h>

enum { NAMELIST_TEXT_SIZE = 128 };

/* A logical is stored as an int, and a text with a terminator in NAMELIST_TEXT_SIZE bytes. */
enum setting_kind { SETTING_LOGICAL, SETTING_INTEGER, SETTING_TEXT };

struct namelist_variable {
    const char *name; /* NULL ends a list of them */
    enum setting_kind kind;
    size_t offset;
    size_t count; /* of an array of texts, else 0 */
};

enum namelist_result { NAMELIST_MALFORMED, NAMELIST_ABSENT, NAMELIST_READ };

/* Changes in `values` what the group, such as "&name", sets. `text` is what text_file_load() gave
 * for `path`. For a malformed group, a line on stderr gives the place and the cause. */
enum namelist_result namelist_read(const char *path, const char *text, const char *group,
                                   const struct namelist_variable *variables, void *values);
