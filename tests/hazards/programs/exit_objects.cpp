// Markers in the constructors and destructors of static and thread-local objects.
#include <thread>

#include <timemory/timemory.h>

namespace
{
struct Marker {
    const char *name;
    const char *after;
    Marker(const char *label, const char *last) : name(label), after(last)
    {
        timemory_push_region(name);
    }
    ~Marker()
    {
        timemory_pop_region(name);
        timemory_end_record(timemory_get_begin_record(after));
    }
};

Marker whole("static", "destructor");
thread_local Marker own("thread_local", "thread destructor");
} // namespace

int main()
{
    for (int i = 0; i < 300; i++)
        std::thread([] { (void) own.name; }).join();
}
