/* Functions of known sizes and shapes. With a library's path, it loads that twice and calls it. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <vector>

#define FUNCTION __attribute__((noinline))
#define PAD(bytes) __asm__ volatile(".rept " #bytes "; cld; .endr")

static volatile int sink = 3;

namespace solver
{

FUNCTION void small(int value)
{
    sink = value;
}

FUNCTION void looping()
{
    PAD(100);
    for (int i = 0; i < sink; i++)
        PAD(1);
}

FUNCTION void indirect(void (*volatile function)(int))
{
    function(3);
    PAD(1);
}

FUNCTION void large()
{
    PAD(600);
    small(3);
    looping();
    indirect(small);
    PAD(1);
}

} // namespace solver

static FUNCTION void use_plugin(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "plugin_work"))();
    dlclose(library);
}

int main(int argc, char **argv)
{
    auto *push =
        reinterpret_cast<void (*)(const char *)>(dlsym(RTLD_DEFAULT, "timemory_push_region"));
    const char *marker = std::getenv("MARKER");
    if (push && marker)
        push(marker);
    for (int i = 0; i < 10; i++)
        solver::large();
    std::vector<int> values(100, +sink);
    std::sort(values.begin(), values.end());
    for (int i = 0; argc == 2 && i < 2; i++)
        use_plugin(argv[1]);
    std::printf("%d %d %s\n", values[0], argc, argv[argc - 1][0] == '/' ? "" : argv[argc - 1]);
}
