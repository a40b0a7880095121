! The calls of calls.c. BINDING is 77 for mpif.h, 90 for `use mpi` and 2008 for `use mpi_f08`.
program calls
#if BINDING == 2008
    use mpi_f08
    implicit none
    type(MPI_Request) :: request
#elif BINDING == 90
    use mpi
    implicit none
    integer :: request
#else
    implicit none
    include 'mpif.h'
    integer :: request
#endif
    integer :: rank, i, error
    integer, asynchronous :: values(64) = 0, more(64) = 0

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    do i = 1, 3
        if (rank == 0) then
            call MPI_Send(values, 10, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
        else
            call MPI_Recv(values, 20, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        end if
    end do
    call MPI_Irecv(more, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request, error)
    call MPI_Ssend(values, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    values(1) = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, values, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    call MPI_Gatherv(values, rank + 1, MPI_INTEGER, more, [1, 2], [0, 1], MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    call MPI_Pcontrol(0)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    call MPI_Pcontrol(1)
    call MPI_Barrier(MPI_COMM_WORLD, error)
    if (rank == 0) print '(i0, 1x, i0)', values(1), more(2)
    call MPI_Finalize(error)
end program
