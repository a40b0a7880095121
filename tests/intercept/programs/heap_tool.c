/* The entry points of libtimemory-mallocp, declared as 3.3's users do. */
#include "heap_work.h"

uint64_t timemory_start_mallocp(void);
uint64_t timemory_stop_mallocp(uint64_t id);
uint64_t timemory_start_mallocp_(void);
void timemory_register_mallocp(void);
void timemory_deregister_mallocp_(void);
void timemory_mallocp_library_ctor(void);

static void work(const char *name)
{
    IN_REGION(name) {
        churn(2, 100);
    }
}

static void nested(void)
{
    timemory_mallocp_library_ctor();
    CHECK(timemory_start_mallocp() == 1 && timemory_start_mallocp_() == 2);
    CHECK(timemory_start_mallocp() == 3 && timemory_stop_mallocp(3) == 2);
    work("started");
    CHECK(timemory_stop_mallocp(1) == 0);
    work("stopped");
    timemory_register_mallocp();
    timemory_register_mallocp();
    work("registered");
    timemory_deregister_mallocp_();
    work("deregistered");
}

static void refused(void)
{
    CHECK(timemory_start_mallocp() == 0);
    work("refused");
    CHECK(timemory_stop_mallocp(0) == 0);
}

SCENARIO_MAIN(SCENARIO(nested), SCENARIO(refused))
