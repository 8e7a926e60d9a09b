/* The tracer's only output to the user. */
#ifndef CLPROF_PRELOAD_WARN_H
#define CLPROF_PRELOAD_WARN_H

/* Notes which file stderr is. */
void warn_load(void);

/* One line on stderr, if that is still the same file. Keeps errno. */
void tracer_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
