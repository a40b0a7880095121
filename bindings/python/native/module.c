#include "native.h"

const struct timemory_unstable *tim_recorder;

const char *tim_text_of(PyObject *text)
{
    if (!PyUnicode_Check(text)) {
        PyErr_Format(PyExc_TypeError, "expected a str, not %s", Py_TYPE(text)->tp_name);
        return NULL;
    }
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    if (bytes && strlen(bytes) != (size_t) size) {
        PyErr_SetString(PyExc_ValueError, "embedded null character");
        return NULL;
    }
    return bytes;
}

PyObject *tim_str_of(const char *text)
{
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t) strlen(text), "replace");
}

int tim_append_new(PyObject *list, PyObject *item)
{
    int result = item ? PyList_Append(list, item) : -1;
    Py_XDECREF(item);
    return result;
}

PyObject *tim_raise_error(int error)
{
    errno = -error;
    return error == -ENOMEM ? PyErr_NoMemory() : PyErr_SetFromErrno(PyExc_OSError);
}

static int add_parts(PyObject *module)
{
    static int (*const parts[])(PyObject *) = {
        tim_add_lifecycle, tim_add_settings,  tim_add_registry, tim_add_results, tim_add_instance,
        tim_add_signals,   tim_add_tools,     tim_add_laps,     tim_add_markers, tim_add_regions,
        tim_add_choices,   tim_add_profilers, tim_add_custom,   tim_add_process, NULL,
    };

    for (size_t i = 0; parts[i]; i++)
        if (parts[i](module) < 0)
            return -1;
    return PyModule_AddStringConstant(module, "version", TIMEMORY_VERSION_STRING);
}

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void)
{
    static struct PyModuleDef definition = { PyModuleDef_HEAD_INIT, .m_name = "timemory._native",
                                             .m_size = -1 };

    if (!(tim_recorder = timemory_unstable(TIMEMORY_UNSTABLE_VERSION))) {
        PyErr_SetString(PyExc_ImportError,
                        "this process has already loaded the libtimemory of another release");
        return NULL;
    }
    PyObject *module = PyModule_Create(&definition);
    if (module && add_parts(module) < 0)
        Py_CLEAR(module);
    return module;
}
