"""Starting and ending MPI, through mpi4py."""

from . import _extras


def mpi_init() -> None:
    """Initializes MPI, unless that has been done."""
    mpi = _extras.require("mpi4py.MPI", "mpi")
    if not mpi.Is_initialized():
        mpi.Init_thread()


def mpi_finalize() -> None:
    """Finalizes MPI, which merges the ranks' profiles, unless that has been done."""
    mpi = _extras.require("mpi4py.MPI", "mpi")
    if mpi.Is_initialized() and not mpi.Is_finalized():
        mpi.Finalize()
