! Solves -u'' = pi^2 sin(pi x) on (0, 1) by Jacobi sweeps, on finer and finer grids. Each grid is a
! region, and the sweeps that it needs and the error that it leaves are tracked under the same label.
program poisson
    use, intrinsic :: iso_fortran_env, only: real64
    use timemory
    implicit none

    real(real64), parameter :: pi = acos(-1.0_real64), tolerance = 1e-9_real64
    character(len=32) :: label
    integer :: level

    call timemory_init_library("")
    call timemory_metadata_set("tolerance", tolerance)
    do level = 4, 6
        write (label, "(i0, ' cells')") 2**level
        call timemory_push_region(label)
        call solve(2**level)
        call timemory_pop_region(label)
    end do
    call timemory_finalize_library()

contains

    subroutine solve(cells)
        integer, intent(in) :: cells
        real(real64) :: exact(0:cells), u(0:cells), next(0:cells), change
        integer :: i, sweeps

        exact = sin(pi*[(i, i=0, cells)]/cells)
        u = 0
        next = 0
        sweeps = 0
        change = huge(change)
        do while (change > tolerance)
            call timemory_push_region("sweep")
            next(1:cells - 1) = (u(:cells - 2) + u(2:) + (pi/cells)**2*exact(1:cells - 1))/2
            call timemory_pop_region("sweep")

            call timemory_push_region("compare")
            change = maxval(abs(next - u))
            u = next
            call timemory_pop_region("compare")
            sweeps = sweeps + 1
        end do
        call timemory_track(label, sweeps)
        call timemory_track(label, maxval(abs(u - exact)))
    end subroutine
end program
