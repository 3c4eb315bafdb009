"""How tests start ranks: on this host alone, through shared memory, with more ranks than cores if need be."""

import os
import sys


def mpirun(ranks):
    flags = "--allow-run-as-root --oversubscribe --bind-to none --timeout 300 --mca mpi_yield_when_idle 1"
    flags += " --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
    return ["mpirun", *flags.split(), "-n", str(ranks)]


if __name__ == "__main__":
    os.execvp("mpirun", mpirun(sys.argv[1]) + sys.argv[2:])
