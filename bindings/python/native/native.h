/* What the parts of the extension timemory._native share. Everything runs with the GIL held, which
 * is its only lock. */
#ifndef TIM_PYTHON_NATIVE_H
#define TIM_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <timemory/timemory.h>
#include <timemory/unstable.h>

/* Without a warning about the parameters, which the flags in a PyMethodDef describe. */
#define TIM_METHOD(function) ((PyCFunction) (void (*)(void))(function))

#define TIM_PYTHON_TAG "project::python"

extern const struct timemory_unstable *tim_recorder;

/* UTF-8 that lasts as long as `text`, or NULL with TypeError, or ValueError for a null character.
 */
const char *tim_text_of(PyObject *text);

/* Bytes, in which surrogates are escaped, or NULL with the same exceptions. */
PyObject *tim_label_of(PyObject *text);
/* What _native.bundle_type has made, or NULL with an exception. */
struct timemory_bundle_type *tim_bundle_type_of(PyObject *capsule);

/* A str from the library's UTF-8, which need not be valid. */
PyObject *tim_str_of(const char *text);
/* Appends the item and gives up the reference to it, which may be NULL after a failure. Returns 0,
 * or -1 with an exception. */
int tim_append_new(PyObject *list, PyObject *item);
/* By name or alias, or NULL with TypeError or ValueError. */
const struct timemory_component *tim_component_of(PyObject *name);
/* Raises MemoryError or OSError for a negative errno value, and returns NULL. */
PyObject *tim_raise_error(int error);

/* Around a call of the library that can run the hooks of components. */
void tim_python_call_begin(void);
void tim_python_call_end(void);

/* Each adds its functions and types to the module. They return 0, or -1 with an exception. */
int tim_add_lifecycle(PyObject *module);
int tim_add_settings(PyObject *module);
int tim_add_registry(PyObject *module);
int tim_add_results(PyObject *module);
int tim_add_instance(PyObject *module);
int tim_add_signals(PyObject *module);
int tim_add_tools(PyObject *module);
int tim_add_laps(PyObject *module);
int tim_add_markers(PyObject *module);
int tim_add_regions(PyObject *module);
int tim_add_choices(PyObject *module);
int tim_add_profilers(PyObject *module);
int tim_add_custom(PyObject *module);
int tim_add_process(PyObject *module);

#endif
