/* Leaves an MPI call by longjmp, and calls MPI from below its frame while that cannot be read. */
#include <mpi.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define ROOM (256 * 1024)

static jmp_buf back;
static char *volatile above_call;

static void jump_back(MPI_Comm *communicator, int *error, ...)
{
    (void) communicator, (void) error;
    longjmp(back, 1);
}

__attribute__((noinline)) static void fail(void)
{
    char room[ROOM] = "";
    above_call = room;
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): the dead frame is the point */
    MPI_Send(room, 1, MPI_CHAR, 99, 0, MPI_COMM_WORLD);
}

__attribute__((noinline)) static int call_from_below(void)
{
    volatile char room[2 * ROOM];
    size_t page = (size_t) getpagesize();
    char *dead = (char *) ((uintptr_t) above_call / page * page - page);
    room[0] = (char) mprotect(dead, 2 * page, PROT_NONE);
    MPI_Send(NULL, 0, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    return mprotect(dead, 2 * page, PROT_READ | PROT_WRITE) | room[0];
}

int main(int count, char **arguments)
{
    MPI_Errhandler handler;
    MPI_Init(&count, &arguments);
    MPI_Comm_create_errhandler(jump_back, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(back))
        fail();
    else if (call_from_below() == 0)
        puts("survived");
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
