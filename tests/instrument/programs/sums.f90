module sums
    implicit none
contains
    function total(n)
        integer, intent(in) :: n
        integer :: total, i
        total = sum([(i, i = 1, n)])
    end function
end module

program summing
    use sums
    implicit none
    integer :: n, grand
    grand = 0
    do n = 1, 10
        grand = grand + total(n)
    end do
    print '(i0)', grand
end program
