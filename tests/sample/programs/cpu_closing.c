/* Loads the library, which starts to sample, and closes it again. */
#include <dlfcn.h>

#include "burning.h"

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    CHECK(library && dlclose(library) == 0);
    burn(0.1);
    return 0;
}
