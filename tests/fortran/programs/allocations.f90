! Prints the allocations made by markers of many lengths, and then those made by a concatenation.
program allocations
    use, intrinsic :: iso_c_binding, only: c_int
    use timemory
    implicit none

    interface
        function allocations_so_far() bind(c)
            import
            integer(c_int) :: allocations_so_far
        end function
    end interface

    integer, parameter :: lengths(*) = [0, 5, 40, 255, 256, 5000, 100000]
    character(len=100100), save :: label
    integer :: before, after, i

    call mark("first use")
    before = allocations_so_far()
    do i = 1, size(lengths)
        call fill(lengths(i))
        call mark(label)
    end do
    after = allocations_so_far()
    call timemory_push_region(trim(label)//"!")
    i = allocations_so_far()
    print *, after - before, i - after

contains

    subroutine fill(length)
        integer, intent(in) :: length
        integer :: at

        label = ""
        do at = 1, length
            label(at:at) = "x"
        end do
    end subroutine

    subroutine mark(name)
        character(len=*), intent(in) :: name
        integer :: lap

        do lap = 1, 50
            call timemory_push_region(name)
            call timemory_pop_region(name)
            call timemory_end_record(timemory_get_begin_record(name))
            call timemory_track(name, lap)
        end do
    end subroutine
end program
