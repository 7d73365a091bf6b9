/* NVIDIA's assembler takes the 16-bit negative of -32768, and its magnitude, for +32768 wherever the sign is used next.
 * It does so at every level of optimisation but 0, in CUDA 12.4 and 13.0. This finds the PTX that could meet that. */
#include "driver.h"

#include <ctype.h>
#include <string.h>

bool ambi_cuda_subtracts_shorts(const char *ptx) {
    return strstr(ptx, "neg.s16") || strstr(ptx, "abs.s16") || strstr(ptx, "sub.s16");
}

static bool ignores_sign(const char *line) {
    static const char *const instructions[] = {"st.", "and.b16", "cvt.u32.u16", "cvt.u64.u16"};
    line += strspn(line, " \t");
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
        if (strncmp(line, instructions[i], strlen(instructions[i])) == 0) return true;
    return false;
}

/* A register is written once, and is its function's own. A function ends with a brace in the first column. */
static bool is_sign_used(const char *instruction) {
    const char *name = strchr(instruction, '%'), *rest = strchr(instruction, '\n');
    const char *end = rest ? strstr(rest, "\n}") : NULL;
    if (!name || !end) return true;
    const size_t length = strcspn(name, ",");
    for (const char *use = rest; (use = memmem(use, (size_t)(end - use), name, length)); use++) {
        const char *line = memrchr(rest, '\n', (size_t)(use - rest));
        if (!isdigit((unsigned char)use[length]) && !ignores_sign(line + 1)) return true;
    }
    return false;
}

static bool has_signed_result(const char *ptx, const char *instruction) {
    for (const char *at = ptx; (at = strstr(at, instruction)); at++)
        if (is_sign_used(at)) return true;
    return false;
}

bool ambi_cuda_negates_shorts(const char *image) {
    return has_signed_result(image, "neg.s16") || has_signed_result(image, "abs.s16");
}
