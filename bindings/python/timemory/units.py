"""Times in nanoseconds and sizes in bytes, as in a component's get_raw() and unit()."""

nsec = 1
usec = 10**3
msec = 10**6
csec = 10**7
dsec = 10**8
sec = 10**9
minute = 60 * sec
hour = 60 * minute

byte = 1
kilobyte = 10**3
megabyte = 10**6
gigabyte = 10**9
terabyte = 10**12
petabyte = 10**15
KiB = 2**10
MiB = 2**20
GiB = 2**30
TiB = 2**40
PiB = 2**50
