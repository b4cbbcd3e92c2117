"""An ordinary user of mpi4py: collectives on buffers, and on pickled objects of unequal sizes."""

from array import array

from mpi4py import MPI

COUNT = 20_000


def numbers(first: int) -> "array[int]":
    return array("i", range(first, first + COUNT))


def joined(firsts: "list[int]") -> "array[int]":
    return sum(map(numbers, firsts), array("i"))


def on_buffers(comm: MPI.Intracomm) -> None:
    rank, size = comm.rank, comm.size
    data = joined([rank * size + peer for peer in range(size)])
    comm.Alltoall(MPI.IN_PLACE, data)
    assert data == joined([peer * size + rank for peer in range(size)])
    comm.Allgather(numbers(rank), data)
    assert data == joined(list(range(size)))
    data = numbers(rank)
    comm.Bcast(data, root=1)
    assert data == numbers(1)
    comm.Allreduce(numbers(rank), data, op=MPI.MAX)
    assert data == numbers(size - 1)


def on_objects(comm: MPI.Intracomm) -> None:
    def letter(sender: int, receiver: int) -> str:
        return f"from {sender} to {receiver}. " * (sender * 999 + receiver)

    rank, peers = comm.rank, range(comm.size)
    received = comm.alltoall([letter(rank, peer) for peer in peers])
    assert received == [letter(peer, rank) for peer in peers]
    assert comm.allgather(letter(rank, 0)) == [letter(peer, 0) for peer in peers]
    assert comm.bcast(letter(rank, 0), root=2) == letter(2, 0)


on_buffers(MPI.COMM_WORLD)
on_objects(MPI.COMM_WORLD)
if MPI.COMM_WORLD.rank == 0:
    print("right")
