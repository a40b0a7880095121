program units
    implicit none
    integer :: unit
    real(8) :: numbers(50000)

    numbers = 1
    open (newunit=unit, file="data", access="stream", form="unformatted")
    write (unit) numbers
    close (unit)
    open (newunit=unit, file="data", access="stream", form="unformatted")
    read (unit) numbers
    close (unit)
    print "(i0)", nint(sum(numbers))
end program units
