/* Built as a shared library with hidden symbols, and with MAIN as a program that links it. Each has
 * its own copy of the component's statics. */
#include <timemory/timemory.hpp>

struct visits : tim::component::base<visits> {
    void stop()
    {
        accum += 2;
    }
};

static int64_t visit(const char *label)
{
    return tim::component_tuple<visits>(label).start().stop().get<visits>()->load();
}

__attribute__((visibility("default"))) int64_t visit_library();

#ifdef MAIN
int main()
{
    return visit_library() != 2 || visit("program") != 2;
}
#else
int64_t visit_library()
{
    return visit("library");
}
#endif
