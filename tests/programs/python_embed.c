/* Embeds Python. A script calls back into C, which launches; so does C, before and after Python. */
#include <Python.h>

#include "common.h"

static struct setup cl;
static cl_kernel tick;

FRAME static void launch(void) {
    LAUNCH(cl.queue, tick, 1, NULL);
    CHECK(clFinish(cl.queue));
}

FRAME static PyObject *from_script(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    launch();
    Py_RETURN_NONE;
}

FRAME static void run_script(void) {
    static PyMethodDef method = {"launch", from_script, METH_NOARGS, NULL};
    PyObject *function = PyCFunction_New(&method, NULL);
    REQUIRE(PyObject_SetAttrString(PyImport_AddModule("__main__"), "launch", function) == 0);
    REQUIRE(PyRun_SimpleString("def step():\n launch()\nfor _ in range(5): step()") == 0);
}

int main(void) {
    cl = setup_open(TICK_SOURCE);
    tick = setup_kernel(&cl, "tick");
    launch();
    Py_Initialize();
    launch();
    PyThreadState *state = PyEval_SaveThread();
    launch();
    PyEval_RestoreThread(state);
    run_script();
    REQUIRE(Py_FinalizeEx() == 0);
    launch();
    return 0;
}
