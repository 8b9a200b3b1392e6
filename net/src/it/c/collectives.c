/* An MPI program that checks every byte it gets: from small, large and one-sided messages, and from collectives. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST = 1 << 16, BLOCK = 1024 };

static int rank, ranks;

static int value(int sender, int index) {
    return sender * 1000003 + index;
}

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "rank %d: wrong data from %s\n", rank, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void require_from(int sender, int first, const int *got, int count, const char *what) {
    for (int i = 0; i < count; i++) {
        require(got[i] == value(sender, first + i), what);
    }
}

int main(int count, char **words) {
    static int own[LONGEST], got[LONGEST];
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    for (int i = 0; i < LONGEST; i++) {
        own[i] = value(rank, i);
    }

    for (int length = 1; length <= LONGEST; length *= 16) {
        MPI_Sendrecv(own, length, MPI_INT, next, 0, got, length, MPI_INT, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        require_from(previous, 0, got, length, "MPI_Sendrecv");
    }

    MPI_Alltoall(own, BLOCK, MPI_INT, got, BLOCK, MPI_INT, MPI_COMM_WORLD);
    for (int sender = 0; sender < ranks; sender++) {
        require_from(sender, rank * BLOCK, &got[sender * BLOCK], BLOCK, "MPI_Alltoall");
    }

    MPI_Allreduce(own, got, LONGEST, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    require_from(ranks - 1, 0, got, LONGEST, "MPI_Allreduce");

    if (count > 1) { /* Not every transport of Open MPI has one-sided messages. */
        MPI_Win window;
        MPI_Win_create(own, sizeof own, sizeof *own, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
        MPI_Win_fence(0, window);
        MPI_Get(got, LONGEST, MPI_INT, next, 0, LONGEST, MPI_INT, window);
        MPI_Win_fence(0, window);
        require_from(next, 0, got, LONGEST, "MPI_Get");
        MPI_Win_free(&window);
    }

    char host[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(host, &length);
    printf("rank %d on %s is right\n", rank, host);
    return MPI_Finalize();
}
