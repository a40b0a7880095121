program consumer
    use timemory
    implicit none

    call timemory_push_region("outer")
    call timemory_end_record(timemory_get_begin_record("inner"))
    call timemory_pop_region("outer")
end program
