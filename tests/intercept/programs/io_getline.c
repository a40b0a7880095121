/* A library whose getline has no stream for a third argument, and a program that calls it. */
#define getline getline_of_libc
#include <stdio.h>
#undef getline

int getline(char *line, int size, long mode);

#ifdef MAIN
int main(void)
{
    char line[8];
    return getline(line, sizeof line, 1) != 3 || puts(line) == EOF;
}
#else
int getline(char *line, int size, long mode)
{
    return snprintf(line, (size_t) size, "%s", mode ? "own" : "");
}
#endif
