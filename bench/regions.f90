! The Fortran loops that regions.c times.

subroutine fortran_one_loop(regions) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use timemory
    implicit none
    integer(c_int), value :: regions
    integer :: i

    do i = 1, regions
        call timemory_push_region("region")
        call timemory_pop_region("region")
    end do
end subroutine

subroutine fortran_nested_loop(regions) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use timemory
    implicit none
    integer(c_int), value :: regions
    integer :: i

    do i = 1, regions/5
        call timemory_push_region("time_step")
        call timemory_push_region("assemble")
        call timemory_pop_region("assemble")
        call timemory_push_region("solve")
        call timemory_push_region("multiply")
        call timemory_pop_region("multiply")
        call timemory_push_region("reduce")
        call timemory_pop_region("reduce")
        call timemory_pop_region("solve")
        call timemory_pop_region("time_step")
    end do
end subroutine

subroutine fortran_padded_loop(regions) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use timemory
    implicit none
    integer(c_int), value :: regions
    character(len=80), save :: name = "region"
    integer :: i

    do i = 1, regions
        call timemory_push_region(name)
        call timemory_pop_region(name)
    end do
end subroutine

subroutine fortran_record_loop(regions) bind(c)
    use, intrinsic :: iso_c_binding, only: c_int
    use timemory
    implicit none
    integer(c_int), value :: regions
    integer :: i

    do i = 1, regions
        call timemory_end_record(timemory_get_begin_record("region"))
    end do
end subroutine
