/* 3-D heat flow over MPI ranks, with a device each. What it prints to stdout is the same for any ranks and devices. */
#include "heat_slab.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

static const char usage[] = "Usage: mpirun -n RANKS heat_mpi [--side N] [--depth N] [--steps N] [--stage]\n"
                            "Cools a box with cold walls, and prints the final field's checksum and its error.\n"
                            "\n"
                            "  --side N   points along x and y, walls included (default: 128)\n"
                            "  --depth N  points along z, walls included, which the ranks share (default: the side)\n"
                            "  --steps N  time steps (default: 500)\n"
                            "  --stage    pass halos through pinned memory even if MPI takes device pointers\n";

typedef struct options {
    int side, depth, steps;
    bool stage;
} options;

static int rank, ranks;

/* For what all ranks find wrong at once. */
__attribute__((format(printf, 1, 2))) static _Noreturn void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (rank == 0) vwarnx(format, arguments);
    va_end(arguments);
    MPI_Finalize();
    exit(1);
}

/* If one rank merely exited, the others might wait for it for ever. */
static void end_job(const ambi_error *error, void *context) {
    (void)context;
    warnx("rank %d: %s:%d: %s", rank, error->file, error->line, error->message);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static int parse_number(const char *option, const char *text, int least, int most) {
    char *end = NULL;
    const long value = text ? strtol(text, &end, 10) : 0;
    if (!text || *end || value < least || value > most)
        refuse("%s takes a whole number from %d to %d, not \"%s\"", option, least, most, text ? text : "");
    return (int)value;
}

static options parse_options(char **arguments) {
    options chosen = {.side = 128, .steps = 500};
    for (const char *word; (word = *arguments++);) {
        if (strcmp(word, "--side") == 0) {
            chosen.side = parse_number(word, *arguments++, 3, SLAB_MAX_SIDE);
        } else if (strcmp(word, "--depth") == 0) {
            chosen.depth = parse_number(word, *arguments++, 3, 100000000);
        } else if (strcmp(word, "--steps") == 0) {
            chosen.steps = parse_number(word, *arguments++, 1, INT_MAX);
        } else if (strcmp(word, "--stage") == 0) {
            chosen.stage = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            if (rank == 0) fputs(usage, stdout);
            MPI_Finalize();
            exit(0);
        } else {
            refuse("unknown option \"%s\"; try --help", word);
        }
    }
    if (!chosen.depth) chosen.depth = chosen.side;
    if (chosen.depth - 2 < ranks)
        refuse("%d ranks need a plane each between the walls; use fewer, or --depth %d or more", ranks, ranks + 2);
    return chosen;
}

static bool mpi_takes_device_pointers(void) {
    const char *backend = ambi_device_properties(NULL)->backend;
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA) /* Open MPI; MPICH 4 */
    if (strcmp(backend, "cuda") == 0) return MPIX_Query_cuda_support() == 1;
#endif
    return strcmp(backend, "openmp") == 0;
}

/* The terminal, if the job runs in its foreground, else -1. isatty cannot tell: a launcher gives its ranks pipes or
 * terminals of its own, wherever its output goes. */
static int open_terminal(void) {
    const int terminal = open("/dev/tty", O_WRONLY);
    if (terminal < 0) return -1;
    const pid_t foreground = tcgetpgrp(terminal);
    if (foreground == getpgrp() || foreground == getpgid(getppid())) return terminal;
    close(terminal);
    return -1;
}

static double slowest_since(double start) {
    double seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

/* Returns the seconds a step. */
static double run(slab *s, int steps) {
    slab_compute(s); /* Compiles the kernel and connects the ranks, off the clock. */
    const int terminal = rank == 0 ? open_terminal() : -1;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    double shown = start;
    for (int step = 0; step < steps; step++) {
        slab_step(s);
        if (terminal < 0 || MPI_Wtime() - shown < 0.25) continue;
        shown = MPI_Wtime();
        dprintf(terminal, "\rstep %d of %d, %.0f s left\033[K", step + 1, steps,
                (shown - start) / (step + 1) * (steps - step - 1));
    }
    if (shown > start) dprintf(terminal, "\r\033[K");
    if (terminal >= 0) close(terminal);
    return slowest_since(start) / steps;
}

/* Returns the seconds that an exchange takes with nothing to hide behind. */
static double time_exchange(const slab *s) {
    enum { REPEATS = 20 };
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int i = 0; i < REPEATS; i++) slab_exchange(s);
    return slowest_since(start) / REPEATS;
}

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided); /* ambi's threads never call MPI. */
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    ambi_set_error_handler(end_job, NULL);
    const options chosen = parse_options(argv + 1);

    /* ambi picks the GPU, or the share of the cores, from the launcher's variables. */
    ambi_device_initialize(NULL);
    slab s = slab_create(chosen.side, chosen.depth, chosen.stage || !mpi_takes_device_pointers());
    const double step_seconds = run(&s, chosen.steps), halo_seconds = time_exchange(&s);
    const slab_summary result = slab_summarise(&s, chosen.steps);

    if (rank == 0) {
        printf("checksum %016" PRIx64 "\nmax error %.17g\n", result.checksum, result.error);
        fflush(stdout);
        fprintf(stderr, "%d x %d x %d points on %d rank%s, the first on %s\n", s.side, s.side, s.depth, ranks,
                ranks == 1 ? "" : "s", ambi_device_summary(NULL));
        fprintf(stderr, "step %.1f us, halo exchange alone %.1f us (%s)\n", step_seconds * 1e6, halo_seconds * 1e6,
                s.staging ? "staged" : "direct");
    }
    slab_destroy(&s);
    MPI_Finalize();
    return 0;
}
