/* Settings as text, and metadata. A value may be a path, so it has the file system's encoding. */
#include "native.h"

static PyObject *setting_get(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *name = tim_text_of(argument);
    if (!name)
        return NULL;
    const char *text = timemory_setting_get(name);
    return text ? PyUnicode_DecodeFSDefault(text) : Py_NewRef(Py_None);
}

static PyObject *setting_offer(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    PyObject *text;
    if (!PyArg_ParseTuple(arguments, "sO&", &name, PyUnicode_FSConverter, &text))
        return NULL;
    int result = timemory_setting_set(name, PyBytes_AS_STRING(text));
    Py_DECREF(text);
    return result < 0 ? PyErr_Format(PyExc_ValueError, "%s cannot be %R", name,
                                     PyTuple_GET_ITEM(arguments, 1))
                      : Py_NewRef(Py_None);
}

/* Only the command line wins over the environment before initialization too. */
static PyObject *setting_override(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *name;
    PyObject *text;
    if (!PyArg_ParseTuple(arguments, "sO&", &name, PyUnicode_FSConverter, &text))
        return NULL;
    PyObject *option = PyBytes_FromFormat("--timemory-%s=%s", name, PyBytes_AS_STRING(text));
    Py_DECREF(text);
    if (!option)
        return NULL;
    char *words[] = { NULL, PyBytes_AS_STRING(option), NULL };
    int result = timemory_settings_parse_arguments(&(int){ 2 }, words);
    Py_DECREF(option);
    return result < 0 ? PyErr_Format(PyExc_ValueError, "%s cannot be %R", name,
                                     PyTuple_GET_ITEM(arguments, 1))
                      : Py_NewRef(Py_None);
}

static PyObject *setting_withdraw(PyObject *Py_UNUSED(module), PyObject *argument)
{
    const char *name = tim_text_of(argument);
    if (!name)
        return NULL;
    timemory_setting_set(name, NULL);
    Py_RETURN_NONE;
}

static PyObject *setting_table(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    PyObject *table = PyList_New(0);
    struct timemory_setting_description each;
    for (size_t i = 0; table && tim_recorder->describe_setting(i, &each); i++)
        if (tim_append_new(table, Py_BuildValue("sssO", each.name, each.type, each.description,
                                                each.is_set ? Py_True : Py_False)) < 0)
            Py_CLEAR(table);
    return table;
}

static PyObject *reserved_settings(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    return PyUnicode_FromFormat("%s %s", tim_recorder->reserved_settings[0],
                                tim_recorder->reserved_settings[1]);
}

static PyObject *read_environment(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(none))
{
    tim_recorder->reread_environment(false);
    Py_RETURN_NONE;
}

static PyObject *read_config(PyObject *Py_UNUSED(module), PyObject *file)
{
    PyObject *path;
    if (!PyUnicode_FSConverter(file, &path))
        return NULL;
    int result = timemory_settings_read_file(PyBytes_AS_STRING(path));
    Py_DECREF(path);
    if (result == -EINVAL)
        return PyErr_Format(PyExc_ValueError, "the config file %R has errors", file);
    errno = -result;
    return result < 0 ? PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, file)
                      : Py_NewRef(Py_None);
}

static PyObject *metadata_set(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *key;
    PyObject *value;
    if (!PyArg_ParseTuple(arguments, "sO", &key, &value))
        return NULL;
    if (!key[0])
        return PyErr_Format(PyExc_ValueError, "the key is empty");
    int result;
    if (PyFloat_Check(value)) {
        result = timemory_metadata_set_real(key, PyFloat_AS_DOUBLE(value));
    } else if (PyIndex_Check(value)) {
        long long number = PyLong_AsLongLong(value);
        if (number == -1 && PyErr_Occurred())
            return NULL;
        result = timemory_metadata_set_integer(key, number);
    } else {
        const char *text = tim_text_of(value);
        if (!text)
            return NULL;
        result = timemory_metadata_set_text(key, text);
    }
    return result < 0 ? tim_raise_error(result) : Py_NewRef(Py_None);
}

/* In an embedded or frozen interpreter, sys.executable may be the application itself. */
static void offer_own_interpreter(void)
{
    PyObject *executable = PySys_GetObject("executable"), *path;
    if (!executable || !PyUnicode_FSConverter(executable, &path)) {
        PyErr_Clear();
        return;
    }
    const char *name = strrchr(PyBytes_AS_STRING(path), '/');
    if (name && strncmp(name, "/python", strlen("/python")) == 0)
        tim_recorder->plot_with(strdup(PyBytes_AS_STRING(path)));
    Py_DECREF(path);
}

int tim_add_settings(PyObject *module)
{
    static PyMethodDef functions[] = {
        { "setting_get", setting_get, METH_O, NULL },
        { "setting_offer", setting_offer, METH_VARARGS, NULL },
        { "setting_override", setting_override, METH_VARARGS, NULL },
        { "setting_withdraw", setting_withdraw, METH_O, NULL },
        { "setting_table", setting_table, METH_NOARGS, NULL },
        { "reserved_settings", reserved_settings, METH_NOARGS, NULL },
        { "read_environment", read_environment, METH_NOARGS, NULL },
        { "read_config", read_config, METH_O, NULL },
        { "metadata_set", metadata_set, METH_VARARGS, NULL },
        { 0 },
    };
    offer_own_interpreter();
    return PyModule_AddFunctions(module, functions);
}
