#include "common/labels.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct known_label {
    const char *text;
    uintptr_t handle;
};

static int compare(const void *one, const void *other)
{
    return strcmp(((const struct known_label *) one)->text,
                  ((const struct known_label *) other)->text);
}

static uintptr_t add(struct tim_labels *labels, const char *label)
{
    size_t size = strlen(label) + 1;
    struct known_label *added = malloc(sizeof *added + size);
    if (!added)
        return 0;
    added->text = memcpy(added + 1, label, size);
    if (!tsearch(added, &labels->tree, compare)) {
        free(added);
        return 0;
    }
    return added->handle = labels->create(added->text);
}

uintptr_t tim_label_handle(struct tim_labels *labels, const char *label)
{
    pthread_mutex_lock(&labels->lock);
    struct known_label **found = tfind(&(struct known_label){ label, 0 }, &labels->tree, compare);
    uintptr_t handle = found ? (*found)->handle : add(labels, label);
    pthread_mutex_unlock(&labels->lock);
    return handle;
}
