#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "os/fork.h"
#include "os/pages.h"
#include "os/scratch.h"

static bool is_generation(uint32_t epoch)
{
    return *tim_fork_wiped_word() == 0 && tim_fork_epoch() == epoch && tim_fork_is_child() &&
           !tim_fork_memory_is_borrowed();
}

static bool is_grandchild(void)
{
    return is_generation(3);
}

static bool is_child_with_a_grandchild(void)
{
    bool is_child = is_generation(2);
    *tim_fork_wiped_word() = 9;
    return is_child && holds_in_child(is_grandchild);
}

static void each_generation_has_its_own_epoch(void **state)
{
    (void) state;
    *tim_fork_wiped_word() = 7;
    assert_int_equal(tim_fork_epoch(), 1);
    assert_true(holds_in_child(is_child_with_a_grandchild));
    assert_int_equal(tim_fork_epoch(), 1);
    assert_int_equal(*tim_fork_wiped_word(), 7);
    assert_false(tim_fork_memory_is_borrowed());
}

static void a_fork_without_handlers_is_noticed(void **state)
{
    (void) state;
    if (madvise(tim_pages_allocate(1), 1, MADV_WIPEONFORK) != 0)
        skip();
    *tim_fork_wiped_word() = tim_fork_epoch();
    pid_t child = (pid_t) syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL);
    if (child == 0)
        syscall(SYS_exit_group, !is_generation(2));
    assert_true(child_succeeded(child));
}

static int exit_with_borrowed(void *unused)
{
    (void) unused;
    return !tim_fork_memory_is_borrowed();
}

static void a_vfork_child_knows_that_it_borrows(void **state)
{
    (void) state;
    static _Alignas(16) char stack[256 << 10];

#ifdef __SANITIZE_THREAD__
    skip(); /* its clone() treats the shared memory as a forked copy */
#endif
    assert_int_equal(tim_fork_epoch(), 1);
    assert_true(child_succeeded(
        clone(exit_with_borrowed, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL)));
    assert_false(tim_fork_memory_is_borrowed());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_generation_has_its_own_epoch),
        cmocka_unit_test(a_fork_without_handlers_is_noticed),
        cmocka_unit_test(a_vfork_child_knows_that_it_borrows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
