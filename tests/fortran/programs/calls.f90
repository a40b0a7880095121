! Runs the scenario that the first argument names.
program calls
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use timemory
    implicit none

    character(len=20) :: scenario

    call get_command_argument(1, scenario)
    select case (scenario)
    case ("regions")
        call regions()
    case ("components")
        call components()
    case ("named")
        call named()
    case ("trackers")
        call trackers()
    case ("settings")
        call settings()
    case ("contexts")
        call contexts()
    case ("bundles")
        call bundles()
    case default
        error stop "no such scenario"
    end select

contains

    subroutine region(label)
        character(len=*), intent(in) :: label

        call timemory_push_region(label)
        call timemory_pop_region(trim(label))
    end subroutine

    subroutine regions()
        character(len=40) :: padded = " two words"
        integer(c_int64_t) :: id

        id = timemory_get_begin_record("record  ")
        call region(padded)
        call timemory_end_record(id)
        call region("   ")
        call timemory_pause()
        call region("paused")
        call timemory_resume()
        call timemory_write_report("early  ")
        call region("resumed")
        call timemory_finalize_library()
        call region("late")
    end subroutine

    subroutine components()
        call timemory_set_default("cpu_clock  ")
        call region("default")
        call timemory_push_components("peak_rss ")
        call timemory_add_components("wall_clock ")
        call region("added")
        call timemory_remove_components("peak_rss ")
        call region("removed")
        call timemory_pop_components()
        call region("popped")
    end subroutine

    subroutine named()
        character(len=20) :: name

        call get_command_argument(2, name)
        call timemory_init_library(name)
        call region("region")
    end subroutine

    subroutine trackers()
        call timemory_track("whole ", 2)
        call timemory_track("whole", 5000000000_int64)
        call timemory_track("real ", 0.5)
        call timemory_track("real", 0.25_real64)
        call timemory_declare_work(1, 2)
        call timemory_declare_work(5000000000_int64, 20_int64)
        call timemory_declare_work(0.5, 200.0)
        call timemory_declare_work(0.25_real64, 2000.0_real64)
    end subroutine

    subroutine settings()
        character(len=:), allocatable :: value
        integer :: status

        call timemory_setting_set("timing_units ", "msec ", status)
        call timemory_setting_get("TIMEMORY_TIMING_UNITS ", value)
        print "(i0, 3a)", status, " [", value, "]"
        call timemory_setting_get("nonsense", value, status)
        print "(i0, 3a)", status, " [", value, "]"
        call timemory_setting_set("nonsense", "1", status)
        print "(i0, l2)", status, timemory_tag_is_enabled("project::mesh")
        call timemory_tag_set_enabled("project::mesh ", .false., status)
        print "(i0, l2)", status, timemory_tag_is_enabled("project::mesh  ")
        call timemory_metadata_set("text ", "a b ")
        call timemory_metadata_set("int32", -3)
        call timemory_metadata_set("int64", 5000000000_int64)
        call timemory_metadata_set("real32", 0.5)
        call timemory_metadata_set("real64", 0.1_real64)
        call region("region")
    end subroutine

    subroutine contexts()
        type(timemory_context) :: context

        call timemory_push_region("cause")
        call timemory_context_capture(context)
        call timemory_pop_region("cause")
        call timemory_context_enter(context)
        call region("task")
        call timemory_context_leave()
        call region("after")
    end subroutine

    subroutine bundles()
        type(timemory_bundle) :: bundle

        call timemory_bundle_start(bundle)
        call timemory_bundle_init(bundle, "current")
        call timemory_bundle_start(bundle)
        call timemory_bundle_init(bundle, "listed ", "wall_clock, current_peak_rss ")
        call timemory_bundle_start(bundle)
        call timemory_bundle_stop(bundle)
        print *, timemory_bundle_get(bundle, "wall_clock "), &
            timemory_bundle_get(bundle, "current_peak_rss", 2), &
            timemory_bundle_get(bundle, "current_peak_rss", 3), &
            timemory_bundle_get(bundle, "wall_clock", 0), timemory_bundle_get(bundle, "cpu_clock")
        call timemory_bundle_destroy(bundle)
    end subroutine
end program
