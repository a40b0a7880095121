/* Exceptions through measured functions, which are those of the namespace. */
#include <cstdio>
#include <pthread.h>

#ifdef __clang__
#define FUNCTION __attribute__((noinline))
#else
#define FUNCTION __attribute__((noipa))
#endif

static volatile long sink;

namespace work
{

struct guard {
    FUNCTION ~guard()
    {
        sink = sink + 1;
    }
};

FUNCTION void fail(int code)
{
    if (code < 0)
        pthread_exit(nullptr);
    throw code;
}

FUNCTION void jump_to_fail(int code)
{
    fail(code);
}

FUNCTION void unwound(int code)
{
    guard held;
    jump_to_fail(code);
}

FUNCTION void rethrow(int code)
{
    try {
        unwound(code);
    } catch (int) {
        throw;
    }
}

template <typename T> FUNCTION void next(T value)
{
    sink = sink + value;
}

/* The values are in registers that the unwinder has to restore. */
FUNCTION long catcher(long a, long b, long c)
{
    try {
        rethrow(static_cast<int>(a));
    } catch (int code) {
        b += code;
    }
    next(a);
    return a + b * c + sink;
}

} // namespace work

static void *end_thread(void *)
{
    work::unwound(-1);
    return nullptr;
}

int main(int argc, char **)
{
    long sum = 0;
    pthread_t id;
    if (argc > 1 && pthread_create(&id, nullptr, end_thread, nullptr) == 0)
        pthread_join(id, nullptr);
    for (long i = 0; argc == 1 && i < 200; i++)
        sum += work::catcher(i, i + 1, i + 2);
    std::printf("%ld %ld\n", sum, sink);
}
