/* NVRTC may do 32-bit arithmetic on a narrowed number in the upper half of a 64-bit register. Where it then adds two
 * constants to one product, the optimising assembler of CUDA 13.0 can compare only their lower halves, which are 0, and
 * use the first sum for both. This finds the PTX that could meet that. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Whether the instruction's last operand is a constant with nothing in its lower half. */
static bool adds_to_upper_half(const char *instruction) {
    const char *operand = memrchr(instruction, ',', strcspn(instruction, ";"));
    const unsigned long long constant = operand ? strtoull(operand + 1, NULL, 0) : 0;
    return constant && !(uint32_t)constant;
}

/* `function` starts the text of the function that holds the addition. */
static bool adds_to_product(const char *function, const char *addition) {
    char name[16], product[48];
    if (sscanf(addition, "add.s64 %*[^,], %15[^,]", name) != 1) return false;
    snprintf(product, sizeof product, "mul.lo.s64 \t%s,", name);
    return memmem(function, (size_t)(addition - function), product, strlen(product)) != NULL;
}

/* A function ends with a brace in the first column. */
bool ambi_cuda_adds_to_upper_halves(const char *image) {
    const char *function = image;
    int sums = 0;
    for (const char *line = image; sums < 2 && (line = strchr(line, '\n'));) {
        if (*++line == '}') function = line, sums = 0;
        line += strspn(line, " \t");
        if (strncmp(line, "mad.lo.s64", strlen("mad.lo.s64")) == 0)
            sums += adds_to_upper_half(line);
        else if (strncmp(line, "add.s64", strlen("add.s64")) == 0)
            sums += adds_to_upper_half(line) && adds_to_product(function, line);
    }
    return sums >= 2;
}
