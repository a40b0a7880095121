// Wrapped calls that an unwinder passes through.
#include <cstdio>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>

#include "callee.h"
#include "resident.h"

namespace
{
struct farewell {
    ~farewell()
    {
        std::printf("unwound %d\n", lib_leaf(0));
    }
};

int throws(int value)
{
    throw value;
}

int throws_inside(int value)
{
    farewell local;
    return lib_inner(throws, value);
}

void show_caught(int (*function)(int))
{
    try {
        lib_outer(function, 5);
    } catch (int value) {
        std::printf("caught %d\n", value);
    }
    lib_leaf(0);
}

void exception()
{
    show_caught(throws_inside);
}

void rethrow()
{
    show_caught([](int value) {
        try {
            return lib_inner(throws, value);
        } catch (...) {
            lib_leaf(0);
            throw;
        }
    });
}

void after_tail_calls()
{
    show_caught([](int value) { return lib_jump(throws, value); });
}

// The loop keeps its values in the registers that a callee must preserve.
void registers()
{
    long a = 1, b = 2, c = 3, d = 4, e = 5;
    for (int i = 0; i < lib_leaf(9); i++) {
        try {
            lib_outer(throws, i);
        } catch (int value) {
            a += value, b += a, c += b, d += c, e += d;
        }
    }
    std::printf("%ld %ld %ld %ld %ld\n", a, b, c, d, e);
}

void many_throws()
{
    repeat_in_flat_memory([] {
        try {
            lib_outer(throws, 0);
        } catch (int value) {
            CHECK(value == 0);
        }
    });
}

int ends_thread(int is_cancelled)
{
    if (!is_cancelled)
        pthread_exit(nullptr);
    pthread_cancel(pthread_self());
    return pause();
}

void thread_ends()
{
    for (int is_cancelled = 0; is_cancelled < 2; is_cancelled++) {
        pthread_t thread;
        auto body = [](void *argument) -> void * {
            farewell local;
            lib_outer(ends_thread, *static_cast<int *>(argument));
            return argument;
        };
        void *result;
        CHECK(pthread_create(&thread, nullptr, body, &is_cancelled) == 0);
        CHECK(pthread_join(thread, &result) == 0);
        CHECK(result == (is_cancelled ? PTHREAD_CANCELED : nullptr));
    }
}

int show_frames(int)
{
    void *frames[32];
    int count = backtrace(frames, 32);
    Dl_info info;
    for (int i = 0; i < count; i++)
        if (dladdr(frames[i], &info) && info.dli_sname)
            std::puts(info.dli_sname);
    return 0;
}

void frames()
{
    lib_outer([](int value) { return lib_inner(show_frames, value) + 1; }, 0);
}
} // namespace

SCENARIO_MAIN(SCENARIO(exception), SCENARIO(rethrow), SCENARIO(after_tail_calls),
              SCENARIO(registers), SCENARIO(many_throws), SCENARIO(thread_ends), SCENARIO(frames))
