/* Symbols as their authors wrote them. */
#pragma once

/* Without parameters; interned. */
const char *symbol_readable(const char *symbol);
