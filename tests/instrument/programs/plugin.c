#include <stdio.h>

static volatile int sink;

__attribute__((noinline)) static void plugin_helper(void)
{
    sink++;
}

__attribute__((constructor, noinline)) static void plugin_start(void)
{
    sink = 1;
}

void plugin_work(void)
{
    plugin_helper();
    sink++;
}

void plugin_hello(void)
{
    printf("hello %d\n", sink > 0);
}

void plugin_goodbye(void)
{
    puts("goodbye");
}
