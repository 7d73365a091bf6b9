/* What each example does round its real work: read a size, time itself, and check its answer. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>

/* The only argument, or `usual` if there is none. Anything else ends the program with a line that says `what` it is. */
int example_size(int argc, char **argv, const char *what, int least, int usual, int greatest);

/* A clock, read once the current stream's work is done. A failure on that stream ends the program. */
double example_seconds(void);

/* Prints the device, and the rate at which it got through `amount` of `things` since `start`. */
void example_report(double start, double amount, const char *things);

/* Prints the claim, or ends the program if it does not hold. */
void example_check(bool holds, const char *claim);

#endif
