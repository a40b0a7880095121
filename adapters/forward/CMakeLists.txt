timemory_add_adapter(forward allinea.c caliper.c craypat.c craypat_counters.c gperftools_cpu.c
    gperftools_heap.c likwid.c process_age.c roctx.c tau.c
    ../common/labels.c ../common/range.c ../common/switch.c ../common/tool.c)
