#include "replay/elements.h"

#include "analyzer/model/model.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>

struct element element_of_type(const char *type) {
    static const struct element known[] = {
        {"char", 1, .kind = ELEMENT_SIGNED},  {"uchar", 1, .kind = ELEMENT_UNSIGNED},
        {"short", 2, .kind = ELEMENT_SIGNED}, {"ushort", 2, .kind = ELEMENT_UNSIGNED},
        {"int", 4, .kind = ELEMENT_SIGNED},   {"uint", 4, .kind = ELEMENT_UNSIGNED},
        {"long", 8, .kind = ELEMENT_SIGNED},  {"ulong", 8, .kind = ELEMENT_UNSIGNED},
        {"half", 2, .kind = ELEMENT_FLOAT},   {"float", 4, .kind = ELEMENT_FLOAT},
        {"double", 8, .kind = ELEMENT_FLOAT}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        struct element element = known[i];
        if (strncmp(type, element.name, strlen(element.name)) != 0) continue;
        const char *rest = type + strlen(element.name);
        element.is_rounded = element.kind == ELEMENT_FLOAT;
        element.is_triple = *rest == '3';
        if (g_regex_match_simple("^(2|3|4|8|16)? *\\*?$", rest, G_REGEX_RAW, 0)) return element;
    }
    return (struct element){.bytes = 1};
}

struct element element_of_channel(cl_channel_type type) {
    static const struct {
        cl_channel_type type;
        const char *name;
    } known[] = {
        {CL_SNORM_INT8, "char"},     {CL_SNORM_INT16, "short"},   {CL_UNORM_INT8, "uchar"},
        {CL_UNORM_INT16, "ushort"},  {CL_SIGNED_INT8, "char"},    {CL_SIGNED_INT16, "short"},
        {CL_SIGNED_INT32, "int"},    {CL_UNSIGNED_INT8, "uchar"}, {CL_UNSIGNED_INT16, "ushort"},
        {CL_UNSIGNED_INT32, "uint"}, {CL_HALF_FLOAT, "half"},     {CL_FLOAT, "float"}};
    struct element element = element_of_type("");
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i].type == type) element = element_of_type(known[i].name);
    element.is_rounded |= type >= CL_SNORM_INT8 && type <= CL_UNORM_INT16;
    return element;
}

/* Signed ones are extended. */
static uint64_t bits_of(struct element element, const char *array, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, array + index * element.bytes, element.bytes);
    uint64_t sign = element.kind == ELEMENT_SIGNED ? UINT64_C(1) << (8 * element.bytes - 1) : 0;
    return (GUINT64_FROM_LE(bits) ^ sign) - sign;
}

static double half_value(unsigned bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static double value_of(struct element element, const char *array, size_t index) {
    uint64_t bits = bits_of(element, array, index);
    if (element.kind != ELEMENT_FLOAT)
        return element.kind == ELEMENT_SIGNED ? (double)(int64_t)bits : (double)bits;
    if (element.bytes == 2) return half_value(bits);
    if (element.bytes == 4)
        return (union {
                   uint32_t bits;
                   float value;
               }){bits}
            .value;
    return (union {
               uint64_t bits;
               double value;
           }){bits}
        .value;
}

/* The lower quartile, to a power of two. Values such as FLT_MAX often stand for "none". */
static double typical_size(struct element element, const char *array, size_t count) {
    enum { LEAST_EXPONENT = -1074, SENTINEL_EXPONENT = 100 };
    size_t counts[SENTINEL_EXPONENT - LEAST_EXPONENT] = {0}, all = 0, below = 0;
    for (size_t i = 0; i < count; i++) {
        double size = fabs(value_of(element, array, i));
        if (!(size > 0 && ilogb(size) < SENTINEL_EXPONENT) || (element.is_triple && i % 4 == 3))
            continue;
        counts[ilogb(size) - LEAST_EXPONENT]++;
        all++;
    }
    for (int i = 0; all; i++)
        if (4 * (below += counts[i]) >= all) return ldexp(1, i + LEAST_EXPONENT);
    return 0;
}

static double error_of(double expected, double found, double typical) {
    if (expected == found || (isnan(expected) && isnan(found))) return 0;
    return isfinite(expected) && isfinite(found)
               ? fabs(found - expected) / fmax(fabs(expected), typical)
               : INFINITY;
}

struct difference elements_compare(struct element element, const char *expected, const char *found,
                                   size_t count, double tolerance) {
    struct difference difference = {0};
    if (memcmp(expected, found, count * element.bytes) == 0) return difference;
    double typical = element.is_rounded ? typical_size(element, expected, count) : 0;
    for (size_t i = 0; i < count; i++) {
        if (bits_of(element, expected, i) == bits_of(element, found, i) ||
            (element.is_triple && i % 4 == 3))
            continue;
        double error = element.is_rounded ? error_of(value_of(element, expected, i),
                                                     value_of(element, found, i), typical)
                                          : INFINITY;
        if (tolerance > 0 && error <= tolerance) continue;
        if (!difference.count++) difference.first = i;
        difference.largest = fmax(difference.largest, error);
    }
    return difference;
}

const char *element_text(struct element element, const char *array, size_t index) {
    uint64_t bits = bits_of(element, array, index);
    if (element.kind == ELEMENT_FLOAT)
        return intern_printf("%.*g", 2 * (int)element.bytes + 1, value_of(element, array, index));
    if (element.kind == ELEMENT_SIGNED) return intern_printf("%" PRId64, (int64_t)bits);
    return intern_printf(element.name ? "%" PRIu64 : "0x%02" PRIx64, bits);
}
