/* What the shared code expects of libc and Windows's lacks. The build includes this first in every
 * file. The names are redirected, so that a static library cannot clash with the host's own. */
#ifndef TIM_OS_WINDOWS_LIBC_H
#define TIM_OS_WINDOWS_LIBC_H

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#undef PATH_MAX
#define PATH_MAX 4096
#define NAME_MAX 255
#define ESHUTDOWN 10058 /* as in Winsock */
#define O_NONBLOCK 0
#define O_NOFOLLOW 0x10000000
#define CLOCK_MONOTONIC_RAW CLOCK_MONOTONIC
#define CLOCK_BOOTTIME CLOCK_MONOTONIC

typedef _sigset_t sigset_t;

#define clock_gettime tim_windows_clock_gettime
int clock_gettime(clockid_t clock, struct timespec *now);

/* These are in UTF-8, whatever the code page. What they return stays valid. */
#undef environ
#define environ tim_windows_environment()
#define getenv tim_windows_getenv
#define secure_getenv tim_windows_getenv
#define setenv tim_windows_setenv
#define program_invocation_name tim_windows_program()
char **tim_windows_environment(void);
char *getenv(const char *name);
int setenv(const char *name, const char *value, int overwrite);
const char *tim_windows_program(void);

#define link tim_windows_link
int link(const char *from, const char *to);
#define getppid() 0

/* Only the C locale. */
typedef void *locale_t;
#define newlocale(mask, name, base) (base)
#define freelocale(locale) ((void) (locale))
#define strftime_l(text, size, format, time, locale) tim_windows_strftime(text, size, format, time)
size_t tim_windows_strftime(char *text, size_t size, const char *format, const struct tm *time);

#define memmem tim_windows_memmem
#define memrchr tim_windows_memrchr
#define stpcpy tim_windows_stpcpy
#define strchrnul tim_windows_strchrnul
void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
void *memrchr(const void *bytes, int wanted, size_t size);
char *stpcpy(char *to, const char *from);
char *strchrnul(const char *text, int wanted);

#endif
