/* What the printers share: users' names and numbers as text that other tools can parse. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Writes a name with %XX for each byte that would end its quotes, start an escape, reach the
 * terminal as a command, break UTF-8 or pass for indentation. Returns the characters written. With
 * a NULL file it only counts them. */
int cell_name(FILE *file, const char *name);

/* The same, then blanks up to `width` characters. */
void cell_padded(FILE *file, const char *name, int width);

/* The same between double quotes, which count towards the width. */
void cell_quoted(FILE *file, const char *name, int width);

/* fprintf with a decimal point, whatever locale the program has chosen. */
__attribute__((format(printf, 2, 3))) void cell_printf(FILE *file, const char *format, ...);

/* As Fortran's E format does, with the first digit after the point. The value is not negative, and
 * there are 2 to 17 digits. */
void cell_scientific(FILE *file, double value, int digits);

static inline void cell_repeat(FILE *file, char character, int count) {
    while (count-- > 0) fputc(character, file);
}

static inline double cell_seconds(uint64_t ns) {
    return (double)ns / 1e9;
}

static inline int cell_wider(int a, int b) {
    return a > b ? a : b;
}
