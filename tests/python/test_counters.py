from counters import support


def test_counters_are_components(each_python):
    support.require("page-faults")
    support.require("perf::PAGE-FAULTS")
    each_python(r"""
        import mmap
        import timemory

        listed = {name: summary for name, _, summary in timemory.hardware_counters.get_info()}
        assert listed["task-clock"] == "Time on a processor" and "perf::PAGE-FAULTS" in listed

        timemory.settings.perf_events = "page-faults,task-clock"
        timemory.settings.papi_events = "perf::PAGE-FAULTS,perf::TASK-CLOCK"
        for counters in timemory.component.PerfEvent(), timemory.component.PapiVector():
            memory = mmap.mmap(-1, 500 * mmap.PAGESIZE)
            counters.start()
            for page in range(500):
                memory[page * mmap.PAGESIZE] = 1
            counters.stop()
            faults, time = counters.get()
            assert faults >= 500 and time > 0, (faults, time)
    """)
