/* How each program was built. A recipe lasts until the driver reuses the program's handle, since
 * a kernel can outlive the program's last release. */
#pragma once

#include "preload/capture/capture.h"

/* As in struct capture_hooks. */
void recipe_forget(cl_program program);
void recipe_note_build(const struct dispatch *next, cl_program program, const char *options,
                       cl_uint count, const cl_program *headers, const char **names);
void recipe_note_link(cl_program program, const char *options, cl_uint count,
                      const cl_program *inputs);
void recipe_note_specialization(void);

/* Gives the capture its kernel's program: the source if that is known, else IL, else the binary. */
bool recipe_capture(struct capture *capture);
