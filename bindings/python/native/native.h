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

extern const struct timemory_unstable *tim_recorder;

/* UTF-8 that lasts as long as `text`, or NULL with TypeError, or ValueError for a null character.
 */
const char *tim_text_of(PyObject *text);

/* Each adds its functions and types to the module. They return 0, or -1 with an exception. */

#endif
