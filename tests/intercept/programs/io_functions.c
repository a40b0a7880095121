/* Calls every function that TIMEMORY_IO measures. Sizes and flags are volatile, so that
 * _FORTIFY_SOURCE cannot prove its checks needless. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "scenario.h"

static volatile size_t three = 3;
static volatile int read_only = O_RDONLY;
static char text[] = "0123456789";

static void with_list(int fd, FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    CHECK((stream ? vfprintf(stream, format, list) : vdprintf(fd, format, list)) > 0);
    va_end(list);
}

static void scan_with_list(FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    CHECK(vfscanf(stream, format, list) == 1);
    va_end(list);
}

static void descriptors(void)
{
    char buffer[64];
    struct iovec out[] = { { text, 2 }, { text, 3 } }, in[] = { { buffer, 4 }, { buffer + 4, 2 } };
    int fd = creat("data", 0600);
    for (int i = 0; i < 3; i++)
        CHECK(write(fd, text, 10) == 10);
    CHECK(writev(fd, out, 2) == 5);
    CHECK(dprintf(fd, "%d %.1f", 12, 0.5) == 6);
    with_list(fd, NULL, "%d", 1234);
    CHECK(pwrite(fd, text, 7, 0) == 7);
    CHECK(pwritev(fd, out, 2, 0) == 5);
    CHECK(pwritev2(fd, out, 1, 0, 0) == 2);
    CHECK(ftruncate(fd, 40) == 0 && fsync(fd) == 0 && fdatasync(fd) == 0 && close(fd) == 0);

    fd = open("data", read_only);
    CHECK(read(fd, buffer, 20 * three) == 40 && read(fd, buffer, three) == 0);
    CHECK(lseek(fd, 10, SEEK_SET) == 10);
    CHECK(readv(fd, in, 2) == 6);
    CHECK(pread(fd, buffer, three, 0) == 3);
    CHECK(preadv(fd, in, 2, 0) == 6);
    CHECK(preadv2(fd, in, 1, 0, 0) == 4);
    int copy = openat(AT_FDCWD, "copy", O_WRONLY | O_CREAT, 0600), ends[2];
    CHECK(sendfile(copy, fd, NULL, 8) == 8);
    CHECK(copy_file_range(fd, NULL, copy, NULL, 9, 0) == 9);
    CHECK(pipe(ends) == 0 && splice(fd, NULL, ends[1], NULL, 5, 0) == 5);
    CHECK(close(openat(AT_FDCWD, "copy", read_only)) == 0);
    char name[] = "tempXXXXXX";
    CHECK(mkstemp(name) >= 0);
}

static void streams(void)
{
    char buffer[64], *line = NULL;
    size_t capacity = 0;
    FILE *file = fopen("data", "w");
    CHECK(fwrite(text, 2, three, file) == 3 && fwrite_unlocked(text, three, 3, file) == 3);
    CHECK(fputs("one\n", file) >= 0 && fputs_unlocked("three\n", file) >= 0);
    CHECK(fputc(0xff, file) == 0xff && putc('\n', file) == '\n');
    /* Some of these are passed on the stack. */
    CHECK(fprintf(file, "%d%d%d%d%d%d%d %.2f\n", 1, 2, 3, 4, 5, 6, 7, 0.25) == 13);
    with_list(0, file, "%s;%s\n", "ab", "cdefg");
    CHECK(fflush(file) == 0 && fflush(NULL) == 0);

    CHECK(freopen("data", "r", file) == file);
    CHECK(fread(buffer, 2, three, file) == 3 && fread_unlocked(buffer, three, 3, file) == 3);
    CHECK(fgets(buffer, (int) three * 9, file) && fgets_unlocked(buffer, (int) three * 9, file));
    CHECK(fgetc(file) == 0xff && getc(file) == '\n');
    int whole;
    double real;
    CHECK(fscanf(file, "%d", &whole) == 1 && whole == 1234567);
    scan_with_list(file, "%lf\n", &real);
    CHECK(real == 0.25);
    CHECK(getdelim(&line, &capacity, ';', file) == 3);
    ssize_t (*volatile not_inlined)(char **, size_t *, FILE *) = getline;
    CHECK(not_inlined(&line, &capacity, file) == 6);
    CHECK(fgetc(file) == EOF && !fgets(buffer, (int) three, file));
    CHECK(not_inlined(&line, &capacity, file) == -1);
    free(line);
    fpos_t position;
    CHECK(fseek(file, 1, SEEK_SET) == 0 && fseeko(file, 2, SEEK_SET) == 0);
    CHECK(fgetpos(file, &position) == 0 && fsetpos(file, &position) == 0);
    rewind(file);
    CHECK(fclose(fdopen(dup(fileno(file)), "r")) == 0 && fclose(file) == 0);
}

static void standard(void)
{
    int number;
    CHECK(scanf("%d", &number) == 1);
    CHECK(printf("%d %.1f\n", number, 1.5) == 8 && puts("line") >= 0);
}

SCENARIO_MAIN(SCENARIO(descriptors), SCENARIO(streams), SCENARIO(standard))
