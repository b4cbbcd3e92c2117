/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Fox's matrix product C = AB on a q x q periodic grid, with one block of each matrix on each rank.
 * In step s, the rank in column (row + s) mod q broadcasts its block of A along its row. Every rank
 * multiplies that by the block of B that it holds, and passes the latter up its column.
 */

#include <cblas.h>
#include <getopt.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SIZE 720 /* every q up to 6 divides it */
#define MAX_SIZE 1000000
#define MAX_BLOCK_SIDE 46340 /* MPI counts a block's entries in an int */
#define BLOCKS_A_RANK 4
#define GIB (1024.0 * 1024 * 1024)
#define EXIT_USAGE 2
#define GO_ON (-1)

typedef enum {
    MATRIX_A,
    MATRIX_B,
    PROBE
} entry_source_t;

typedef struct {
    int q;
    int row;
    int column;
    MPI_Comm all;
    MPI_Comm in_row;
    MPI_Comm in_column;
} process_grid_t;

/* Row-major, and all in the allocation that starts at a. */
typedef struct {
    int side;
    double *a;
    double *b;
    double *c;
    double *visitor; /* another rank's block of A */
} matrix_blocks_t;

enum {
    COMMUNICATION,
    COMPUTE,
    TOTAL,
    TIMER_COUNT
};

static bool is_first_rank(void)
{
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return 0 == rank;
}

/* All ranks come to the same errors, so one of them speaks. Returns the status. */
__attribute__((format(printf, 2, 3))) static int refuse(int status, const char *format, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);
    if (is_first_rank()) {
        fprintf(stderr, "fox: %s\n", text);
    }
    return status;
}

static int print_help(void)
{
    if (is_first_rank()) {
        printf("Usage: mpirun -n RANKS fox [--size N]\n"
               "Multiply two N x N matrices by Fox's algorithm, check the product, and print the\n"
               "times. RANKS is a square, q x q, and q divides N.\n\n"
               "  --size N  rows and columns of each matrix, at most %d (%d)\n"
               "  --help    print this text\n",
               MAX_SIZE, DEFAULT_SIZE);
    }
    return EXIT_SUCCESS;
}

static int parse_size(const char *text, int *size)
{
    if ('\0' == text[0] || '\0' != text[strspn(text, "0123456789")]) {
        return refuse(EXIT_USAGE, "--size: '%.40s' is not a positive whole number", text);
    }
    const long value = strtol(text, NULL, 10);
    if (0 == value || value > MAX_SIZE) {
        return refuse(EXIT_USAGE, "--size: %.40s is too %s; it can be from 1 to %d", text,
                      0 == value ? "small" : "large", MAX_SIZE);
    }
    *size = (int) value;
    return GO_ON;
}

/* Returns GO_ON or an exit status, like the other checks. */
static int parse_options(int argc, char **argv, int *size)
{
    static const struct option options[] = {{"size", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    int status = GO_ON;

    while (GO_ON == status && optind < argc) {
        const char *word = argv[optind];
        switch (getopt_long(argc, argv, "+:", options, NULL)) {
        case 's':
            status = parse_size(optarg, size);
            break;
        case 'h':
            return print_help();
        case ':':
            return refuse(EXIT_USAGE, "--size needs a value");
        default:
            return refuse(EXIT_USAGE, "unknown argument '%.40s'; try --help", word);
        }
    }
    return status;
}

static int check_shape(int size, int *q)
{
    int ranks = 0;

    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    *q = 1;
    while (*q < ranks / *q) {
        ++*q;
    }
    if (*q * *q != ranks) {
        return refuse(EXIT_USAGE,
                      "the number of ranks must be a square, such as 4, 9 or 16, not %d", ranks);
    }
    if (0 != size % *q) {
        return refuse(EXIT_USAGE,
                      "size %d does not divide among %d x %d ranks; choose a multiple of %d", size,
                      *q, *q, *q);
    }
    if (size / *q > MAX_BLOCK_SIDE) {
        return refuse(EXIT_USAGE,
                      "size %d is too large for %d x %d ranks: a block can have %d rows", size, *q,
                      *q, MAX_BLOCK_SIDE);
    }
    return GO_ON;
}

/* Linux grants more memory than it has, and kills the process that then touches it. */
static bool host_has_room(double bytes_a_rank)
{
    MPI_Comm host = MPI_COMM_NULL;
    int ranks = 0;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &ranks);
    MPI_Comm_free(&host);
    return ranks * bytes_a_rank
           <= (double) sysconf(_SC_PHYS_PAGES) * (double) sysconf(_SC_PAGESIZE);
}

/* Either all ranks get their blocks, filled with zeros, or none does. */
static bool allocate_blocks(matrix_blocks_t *blocks, int side)
{
    const size_t entries = (size_t) side * (size_t) side;
    const double bytes = (double) entries * BLOCKS_A_RANK * sizeof(double);
    double *memory = host_has_room(bytes) ? calloc(entries, BLOCKS_A_RANK * sizeof(double)) : NULL;
    int everywhere = NULL != memory;

    MPI_Allreduce(MPI_IN_PLACE, &everywhere, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (NULL == memory || !everywhere) {
        free(memory);
        refuse(EXIT_FAILURE, "the size is too large for the memory: each rank needs %.1f GiB",
               bytes / GIB);
        return false;
    }
    *blocks = (matrix_blocks_t){side, memory, memory + entries, memory + 2 * entries,
                                memory + 3 * entries};
    return true;
}

static process_grid_t make_grid(int q)
{
    const int reorder = 1;
    process_grid_t grid = {.q = q};

    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){q, q}, (int[]){1, 1}, reorder, &grid.all);
    MPI_Cart_sub(grid.all, (int[]){0, 1}, &grid.in_row);
    MPI_Cart_sub(grid.all, (int[]){1, 0}, &grid.in_column);
    MPI_Comm_rank(grid.in_row, &grid.column);
    MPI_Comm_rank(grid.in_column, &grid.row);
    return grid;
}

static void free_grid(process_grid_t *grid)
{
    MPI_Comm_free(&grid->in_column);
    MPI_Comm_free(&grid->in_row);
    MPI_Comm_free(&grid->all);
}

/* Random bits that any rank can work out for any place, by SplitMix64's mixing function. */
static uint64_t bits_at(entry_source_t source, int i, int j)
{
    uint64_t bits = (((uint64_t) source * MAX_SIZE + (uint64_t) i) * MAX_SIZE + (uint64_t) j + 1)
                    * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

/* Small integers, so that doubles hold every sum exactly, in whatever order the BLAS adds. */
static int64_t entry(entry_source_t matrix, int i, int j)
{
    return (int64_t) (bits_at(matrix, i, j) % 2001) - 1000;
}

static void fill_block(double *block, entry_source_t matrix, const process_grid_t *grid, int side)
{
    for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) {
            *block++ = (double) entry(matrix, grid->row * side + i, grid->column * side + j);
        }
    }
}

static void multiply(const process_grid_t *grid, const matrix_blocks_t *blocks,
                     double seconds[TIMER_COUNT])
{
    const int n = blocks->side;
    int below = 0;
    int above = 0;

    MPI_Cart_shift(grid->in_column, 0, -1, &below, &above);
    MPI_Barrier(grid->all);
    const double start = MPI_Wtime();

    for (int step = 0; step < grid->q; ++step) {
        const int root = (grid->row + step) % grid->q;
        double *a = root == grid->column ? blocks->a : blocks->visitor;

        MPI_Bcast(a, n * n, MPI_DOUBLE, root, grid->in_row);
        const double arrived = MPI_Wtime();
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, blocks->b, n, 1,
                    blocks->c, n);
        seconds[COMPUTE] += MPI_Wtime() - arrived;
        MPI_Sendrecv_replace(blocks->b, n * n, MPI_DOUBLE, above, 0, below, 0, grid->in_column,
                             MPI_STATUS_IGNORE);
    }
    seconds[TOTAL] = MPI_Wtime() - start;
    seconds[COMMUNICATION] = seconds[TOTAL] - seconds[COMPUTE];
}

static bool is_integer(double value)
{
    return -0x1p53 < value && value < 0x1p53 && value == (double) (int64_t) value;
}

/*
 * Freivalds' test of this rank's block: Cx must equal A(Bx) for a random x, modulo 2^64. A and B
 * come from their formula, so the test trusts no message. As x is odd, a row with one wrong entry
 * always fails; any other wrong row passes only by a negligible chance.
 */
static bool block_is_right(const process_grid_t *grid, const matrix_blocks_t *blocks)
{
    const int n = blocks->side;
    const int size = n * grid->q;
    uint64_t *x = calloc((size_t) n + (size_t) size, sizeof(uint64_t));
    bool right = true;

    if (NULL == x) {
        fputs("fox: out of memory\n", stderr);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        return false;
    }
    uint64_t *bx = x + n;
    for (int j = 0; j < n; ++j) {
        x[j] = bits_at(PROBE, 0, j) | 1;
        for (int k = 0; k < size; ++k) {
            bx[k] += (uint64_t) entry(MATRIX_B, k, grid->column * n + j) * x[j];
        }
    }
    for (int i = 0; i < n && right; ++i) {
        const double *c = blocks->c + (size_t) i * (size_t) n;
        uint64_t difference = 0;

        for (int k = 0; k < size; ++k) {
            difference += (uint64_t) entry(MATRIX_A, grid->row * n + i, k) * bx[k];
        }
        for (int j = 0; j < n && right; ++j) {
            right = is_integer(c[j]);
            difference -= right ? (uint64_t) (int64_t) c[j] * x[j] : 0;
        }
        right = right && 0 == difference;
    }
    free(x);
    return right;
}

static int report(const process_grid_t *grid, const matrix_blocks_t *blocks,
                  double seconds[TIMER_COUNT])
{
    const int size = blocks->side * grid->q;

    /* Before the check, which would take a shared core from a rank that is still being timed. */
    MPI_Allreduce(MPI_IN_PLACE, seconds, TIMER_COUNT, MPI_DOUBLE, MPI_MAX, grid->all);
    int wrong = !block_is_right(grid, blocks);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, grid->all);
    if (wrong > 0) {
        return refuse(EXIT_FAILURE, "the product is WRONG in %d of %d blocks", wrong,
                      grid->q * grid->q);
    }
    if (is_first_rank()) {
        printf("%d x %d matrices on %d x %d ranks: the product is right. Times are the slowest "
               "rank's.\n"
               "communication %9.4f s\n"
               "compute       %9.4f s\n"
               "total         %9.4f s\n",
               size, size, grid->q, grid->q, seconds[COMMUNICATION], seconds[COMPUTE],
               seconds[TOTAL]);
    }
    return EXIT_SUCCESS;
}

static int run(int size, int q)
{
    double seconds[TIMER_COUNT] = {0};
    matrix_blocks_t blocks;

    if (!allocate_blocks(&blocks, size / q)) {
        return EXIT_FAILURE;
    }
    process_grid_t grid = make_grid(q);

    fill_block(blocks.a, MATRIX_A, &grid, blocks.side);
    fill_block(blocks.b, MATRIX_B, &grid, blocks.side);
    multiply(&grid, &blocks, seconds);
    const int status = report(&grid, &blocks, seconds);

    free_grid(&grid);
    free(blocks.a);
    return status;
}

int main(int argc, char **argv)
{
    int size = DEFAULT_SIZE;
    int q = 1;

    MPI_Init(&argc, &argv);
    int status = parse_options(argc, argv, &size);

    if (GO_ON == status) {
        status = check_shape(size, &q);
    }
    if (GO_ON == status) {
        status = run(size, q);
    }
    if (0 != fflush(stdout)) {
        status = refuse(EXIT_FAILURE, "cannot write the results");
    }
    /* mpirun ends the job when any rank fails, so only the one that has said why does. */
    status = is_first_rank() ? status : EXIT_SUCCESS;
    MPI_Finalize();
    return status;
}
