module solver
contains
  subroutine relax()
    real :: start, now
    integer, volatile :: turn
    call cpu_time(start)
    now = start
    do while (now < start + 0.06)
      turn = 0
      do while (turn < 100000)
        turn = turn + 1
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

subroutine drive()
  use solver
  call relax()
end subroutine

program weather
  call drive()
end program
