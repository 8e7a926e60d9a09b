/* Linked into a program, gives AddressSanitizer default options in place of the tracer's. */
const char *default_options(void) __asm__("__asan_default_options");

const char *default_options(void) {
    return "detect_leaks=0";
}
