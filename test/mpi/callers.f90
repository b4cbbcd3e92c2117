! Copyright (c) 2026 The torus developers.
! SPDX-License-Identifier: BSD-3-Clause

! Fortran has its own MPI_IN_PLACE, MPI_BOTTOM, datatypes, and way of calling a user's operation.

module operations
    use mpi
    implicit none
contains
    subroutine require(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what

        if (.not. condition) error stop 'FAILED: ' // what
    end subroutine

    ! Joins runs of ranks, given as first and last, and spoils any that are out of order.
    subroutine join(left, right, count, datatype)
        integer :: count, datatype
        integer :: left(2, count), right(2, count)

        call require(datatype == MPI_2INTEGER, 'the handle that an operation gets')
        where (left(2, :) + 1 /= right(1, :)) right(2, :) = -1000
        right(1, :) = left(1, :)
    end subroutine
end module

program callers
    use operations
    implicit none
    integer, parameter :: n = 20000, world = MPI_COMM_WORLD
    integer :: rank, ranks, error, i

    call MPI_Init(error)
    call MPI_Comm_rank(world, rank, error)
    call MPI_Comm_size(world, ranks, error)
    call exchange_in_place()
    call broadcast_from_bottom()
    call reduce_predefined()
    call reduce_in_order()
    call exchange_typed()
    if (rank == 0) then
        print '(a)', 'expect alltoall any 1', 'expect bcast any 1', 'expect allreduce any 3', &
            'expect iallreduce any 1', 'expect ialltoallw any 1'
    end if
    call MPI_Finalize(error)

contains
    subroutine exchange_in_place()
        integer :: blocks(n, 0:ranks - 1), peer

        do peer = 0, ranks - 1
            blocks(:, peer) = [(10000 * i + 100 * rank + peer, i = 1, n)]
        end do
        call MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, blocks, n, MPI_INTEGER, world, error)
        do peer = 0, ranks - 1
            call require(all(blocks(:, peer) == [(10000 * i + 100 * peer + rank, i = 1, n)]), &
                         'MPI_Alltoall')
        end do
    end subroutine

    subroutine broadcast_from_bottom()
        double precision, volatile :: numbers(3)
        character(5), volatile :: word
        integer(MPI_ADDRESS_KIND) :: places(2)
        integer :: both

        numbers = rank
        word = merge('torus', 'blank', rank == 1)
        call MPI_Get_address(numbers, places(1), error)
        call MPI_Get_address(word, places(2), error)
        call MPI_Type_create_struct(2, [3, 5], places, [MPI_DOUBLE_PRECISION, MPI_CHARACTER], &
                                    both, error)
        call MPI_Type_commit(both, error)
        call MPI_Bcast(MPI_BOTTOM, 1, both, 1, world, error)
        call MPI_Type_free(both, error)
        call require(all(nint(numbers) == 1) .and. word == 'torus', 'MPI_Bcast')
    end subroutine

    subroutine reduce_predefined()
        complex :: sums(n)
        logical :: flags(2)
        double precision :: best(2)

        sums = [(cmplx(i, rank), i = 1, n)]
        call MPI_Allreduce(MPI_IN_PLACE, sums, n, MPI_COMPLEX, MPI_SUM, world, error)
        call require(all(nint(real(sums)) == [(i * ranks, i = 1, n)]) &
                     .and. all(nint(aimag(sums)) == ranks * (ranks - 1) / 2), 'MPI_SUM')
        call MPI_Allreduce([.true., rank /= 1], flags, 2, MPI_LOGICAL, MPI_LAND, world, error)
        call require(flags(1) .and. .not. flags(2), 'MPI_LAND')
        call MPI_Allreduce([dble(mod(rank, 2)), dble(rank)], best, 1, MPI_2DOUBLE_PRECISION, &
                           MPI_MAXLOC, world, error)
        call require(all(nint(best) == 1), 'MPI_MAXLOC')
    end subroutine

    subroutine reduce_in_order()
        integer, asynchronous :: runs(2, 1000)
        integer :: op, request

        runs = rank
        call MPI_Op_create(join, .false., op, error)
        call MPI_Iallreduce(MPI_IN_PLACE, runs, 1000, MPI_2INTEGER, op, world, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        call MPI_Op_free(op, error)
        call require(all(runs(1, :) == 0) .and. all(runs(2, :) == ranks - 1), 'a user''s operation')
    end subroutine

    ! The bindings free their C copies of the datatype arrays as soon as the call has started.
    subroutine exchange_typed()
        integer, asynchronous :: sent(ranks), received(ranks)
        integer, asynchronous :: counts(ranks), places(ranks), types(ranks)
        integer :: request

        sent = [(100 * rank + i, i = 0, ranks - 1)]
        counts = 1
        places = [(storage_size(i) / 8 * i, i = 0, ranks - 1)]
        types = MPI_INTEGER
        call MPI_Ialltoallw(sent, counts, places, types, received, counts, places, types, world, &
                            request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        call require(all(received == [(100 * i + rank, i = 0, ranks - 1)]), 'MPI_Ialltoallw')
    end subroutine
end program
