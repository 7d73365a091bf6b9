/* What a kernel's indices and parameters become wherever it is declared, in C and in C++. See macros.h. */
#ifndef AMBI_DETAIL_DECLARATION_H
#define AMBI_DETAIL_DECLARATION_H

#include <ambi/abi/descriptor.h>
#include <ambi/detail/lists.h>
#include <ambi/detail/unit.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* An accumulator's `kind` is one of these four, which finishes the name of a rule. */
#define AMBI_A_SUM_(rule) rule##SUM
#define AMBI_A_MIN_(rule) rule##MIN
#define AMBI_A_MAX_(rule) rule##MAX
#define AMBI_A_COMBINE_(rule) rule##COMBINE

#define AMBI_NAMES_OF_SUM(identity, combine) AMBI_NULL_, AMBI_NULL_
#define AMBI_NAMES_OF_MIN(identity, combine) AMBI_NULL_, AMBI_NULL_
#define AMBI_NAMES_OF_MAX(identity, combine) AMBI_NULL_, AMBI_NULL_
#define AMBI_NAMES_OF_COMBINE(identity, combine) #identity, #combine

/* The parameters as the body has them. */
#define AMBI_DECLARE_VALUE_(k, n, d, ...) , d
#define AMBI_DECLARE_ACCUMULATOR_(k, n, T, name, ...) , T *name

/* Defines ambi_declared, inside a function, so that a file has the records only of the kernels that it launches.
 * AMBI_TYPE_OF_(k, n, d) must give a value's type. */
#define AMBI_RECORD_DECLARATION_(k, host, rank, indices, count, each, list)                       \
    static const ambi_index ambi_indices[] = {AMBI_AXES_(AMBI_NOTE_INDEX_, k, rank, indices)};    \
    static const ambi_parameter ambi_parameters[] = {AMBI_PASS_(AMBI_NOTE_, k, each, list)};      \
    static ambi_declaration ambi_declared = {sizeof(ambi_declaration), host, rank, count, __FILE__, AMBI_LINE_, 0, \
                                             ambi_indices, ambi_parameters, &ambi_this_unit_};
#define AMBI_NOTE_INDEX_(k, axis, d) {#d, 0, 0},
#define AMBI_NOTE_VALUE_(k, n, d, ...)                                                            \
    {#d, AMBI_PARAMETER_VALUE, 0, sizeof(AMBI_TYPE_OF_(k, n, d)), __alignof__(AMBI_TYPE_OF_(k, n, d)), 0, 0, \
     AMBI_NULL_, AMBI_NULL_, AMBI_NULL_, AMBI_NULL_},
#define AMBI_NOTE_ACCUMULATOR_(k, n, T, name, kind, count, is_array, identity, combine)           \
    {#T " " #name, kind(AMBI_PARAMETER_), 0, sizeof(T[count]), __alignof__(T), count, is_array,   \
     kind(AMBI_NAMES_OF_)(identity, combine), AMBI_NULL_, AMBI_NULL_},

#define AMBI_NEEDS_NO_BODY_(k, text) sizeof(__extension__ text) == 1 ? 1 : 0, "ambi: the declaration of kernel " #k " has a body; that belongs in AMBI_DEFINE_KERNEL"

/* NOLINTEND */
/* clang-format on */

#endif
