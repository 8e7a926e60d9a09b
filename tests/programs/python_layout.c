/* Compares the tracer's offsets with the headers of the Python that this is compiled against. */
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif

#include "probe/python/layout.h"

static int failures;

static void same(const char *name, size_t ours, size_t theirs) {
    if (ours == theirs) return;
    printf("%s is %zu, but the headers say %zu\n", name, ours, theirs);
    failures++;
}

#define SAME(ours, theirs) same(#ours, ours, theirs)

static void check_frames(const struct layout *layout) {
    SAME(layout->has_cframe, PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12);
#if PY_MINOR_VERSION == 10
    SAME(layout->thread_frame, offsetof(PyThreadState, frame));
    SAME(layout->frame_previous, offsetof(PyFrameObject, f_back));
    SAME(layout->frame_code, offsetof(PyFrameObject, f_code));
    SAME(layout->frame_instruction, offsetof(PyFrameObject, f_lasti));
    SAME(layout->frame_owner, 0);
#else
    SAME(layout->frame_previous, offsetof(_PyInterpreterFrame, previous));
    SAME(layout->frame_owner, offsetof(_PyInterpreterFrame, owner));
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    SAME(layout->thread_frame, offsetof(PyThreadState, cframe));
    SAME(layout->cframe_frame, offsetof(_PyCFrame, current_frame));
    SAME(layout->frame_code, offsetof(_PyInterpreterFrame, f_code));
    SAME(layout->frame_instruction, offsetof(_PyInterpreterFrame, prev_instr));
#elif PY_MINOR_VERSION >= 13
    SAME(layout->thread_frame, offsetof(PyThreadState, current_frame));
    SAME(layout->frame_code, offsetof(_PyInterpreterFrame, f_executable));
    SAME(layout->frame_instruction, offsetof(_PyInterpreterFrame, instr_ptr));
#endif
#if PY_MINOR_VERSION >= 14
    SAME(LAYOUT_FIRST_MARKER, FRAME_OWNED_BY_INTERPRETER);
    SAME(LAYOUT_TAG_BITS, Py_TAG_BITS);
#elif PY_MINOR_VERSION >= 12
    SAME(LAYOUT_FIRST_MARKER, FRAME_OWNED_BY_CSTACK);
#endif
}

static void check_code(const struct layout *layout) {
    SAME(layout->code_file, offsetof(PyCodeObject, co_filename));
    SAME(layout->code_line_table, offsetof(PyCodeObject, co_linetable));
    SAME(layout->code_first_line, offsetof(PyCodeObject, co_firstlineno));
    SAME(LAYOUT_INSTRUCTION_SIZE, sizeof(_Py_CODEUNIT));
#if PY_MINOR_VERSION == 10
    SAME(layout->code_name, offsetof(PyCodeObject, co_name));
    SAME(layout->code_instructions, 0);
#else
    SAME(layout->code_name, offsetof(PyCodeObject, co_qualname));
    SAME(layout->code_first_traceable, offsetof(PyCodeObject, _co_firsttraceable));
    SAME(layout->code_instructions, offsetof(PyCodeObject, co_code_adaptive));
#endif
}

static void check_threads(const struct layout *layout) {
    SAME(LAYOUT_TYPE, offsetof(PyObject, ob_type));
    SAME(LAYOUT_THREAD_NEXT, offsetof(PyThreadState, next));
    SAME(layout->thread_id, offsetof(PyThreadState, thread_id));
    SAME(LAYOUT_MAIN_INTERPRETER, offsetof(_PyRuntimeState, interpreters.main) -
                                      offsetof(_PyRuntimeState, interpreters.head));
    SAME(layout->has_debug_offsets, PY_MINOR_VERSION >= 13);
#if PY_MINOR_VERSION >= 13
    SAME(layout->runtime_interpreters,
         offsetof(_PyRuntimeState, debug_offsets.runtime_state.interpreters_head));
    SAME(layout->interpreter_threads,
         offsetof(_PyRuntimeState, debug_offsets.interpreter_state.threads_head));
#else
    SAME(layout->runtime_interpreters, offsetof(_PyRuntimeState, interpreters.head));
#endif
#if PY_MINOR_VERSION == 10
    SAME(layout->interpreter_threads, offsetof(PyInterpreterState, tstate_head));
#elif PY_MINOR_VERSION < 13
    SAME(layout->interpreter_threads, offsetof(PyInterpreterState, threads.head));
#endif
}

static uint8_t state_of(unsigned kind, unsigned compact, unsigned ascii) {
    static PyASCIIObject text;
    text.state.kind = kind;
    text.state.compact = compact;
    text.state.ascii = ascii;
    return *(const uint8_t *)&text.state;
}

static void check_strings(const struct layout *layout) {
    SAME(LAYOUT_SIZE, offsetof(PyASCIIObject, length));
    SAME(LAYOUT_SIZE, offsetof(PyBytesObject, ob_base.ob_size));
    SAME(LAYOUT_HASH, offsetof(PyASCIIObject, hash));
    SAME(LAYOUT_HASH, offsetof(PyBytesObject, ob_shash));
    SAME(LAYOUT_BYTES_DATA, offsetof(PyBytesObject, ob_sval));
    SAME(LAYOUT_STR_STATE, offsetof(PyASCIIObject, state));
    SAME(LAYOUT_STR_KIND_MASK << LAYOUT_STR_KIND_SHIFT, state_of(7, 0, 0));
    SAME(LAYOUT_STR_COMPACT, state_of(0, 1, 0));
    SAME(LAYOUT_STR_ASCII, state_of(0, 0, 1));
    SAME(layout->str_ascii_data, sizeof(PyASCIIObject));
    SAME(layout->str_data, sizeof(PyCompactUnicodeObject));
    SAME(layout->str_data, offsetof(PyUnicodeObject, data));
}

int main(void) {
    const struct layout *layout = layout_of(PY_MINOR_VERSION);
    if (!layout) return 2;
    check_frames(layout);
    check_code(layout);
    check_threads(layout);
    check_strings(layout);
    return failures != 0;
}
