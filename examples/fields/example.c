/* What each example does round its real work. */
#include "example.h"

#include <ambi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int example_size(int argc, char **argv, const char *what, int least, int usual, int greatest) {
    if (argc < 2) return usual;
    char *end = NULL;
    long size = strtol(argv[1], &end, 10);
    if (argc == 2 && *end == '\0' && size >= least && size <= greatest) return (int)size;
    fprintf(stderr, "usage: %s [SIZE], where SIZE is %s, from %d to %d (default %d)\n", argv[0], what, least, greatest,
            usual);
    exit(EXIT_FAILURE);
}

double example_seconds(void) {
    AMBI_CHECK(ambi_sync(NULL));
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void example_report(double start, double amount, const char *things) {
    double seconds = example_seconds() - start;
    printf("device %s: %.3g s, %.4g million %s a second\n", ambi_device_name(NULL), seconds, amount / seconds / 1e6,
           things);
}

void example_check(bool holds, const char *claim) {
    fprintf(holds ? stdout : stderr, "%s: %s\n", holds ? "checked" : "FAILED", claim);
    if (!holds) exit(EXIT_FAILURE);
}
