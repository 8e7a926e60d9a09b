/* Symbols as their authors wrote them. */
#pragma once

/* Without parameters; interned. */
const char *symbol_readable(const char *symbol);

/* A kernel's name or label, which SYCL and C++ for OpenCL mangle; interned. */
const char *kernel_readable(const char *label);
