/* What a kernel becomes in ambicc's first run of the preprocessor: a record for src/cli/scan.c. See macros.h. */
#ifndef AMBI_DETAIL_SCAN_H
#define AMBI_DETAIL_SCAN_H

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_SCAN_INDEX_(k, axis, d) #d
#define AMBI_SCAN_VALUE_(k, n, d, ...) ("AMBI_A_VALUE_" #d)
#define AMBI_SCAN_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine) \
    (#kind AMBI_QUOTE_(T name) #count #is_array #identity #combine)

#define AMBI_EXPAND_KERNEL_(each, count, rank, k, indices, list, ...)                             \
    ambi_scanned_(#k __BASE_FILE__ (AMBI_AXES_(AMBI_SCAN_INDEX_, k, rank, indices))               \
                  AMBI_PASS_(AMBI_SCAN_, k, each, list)) __VA_ARGS__
#define AMBI_EXPAND_DEFINITION_ AMBI_EXPAND_KERNEL_

/* A file that launches the kernel keeps this, and so the types that it names. */
#define AMBI_SCAN_AXIS_(k, axis, d) d,
#define AMBI_EXPAND_DECLARATION_(each, count, rank, k, indices, list, ...)                        \
    typedef void k##_ambi_launcher_(AMBI_AXES_(AMBI_SCAN_AXIS_, k, rank, indices) int AMBI_PASS_(AMBI_DECLARE_, k, each, list));

/* NOLINTEND */
/* clang-format on */

#endif
