/* Checks the form of a kernel macro's arguments, in C and in C++. See macros.h. */
#ifndef AMBI_DETAIL_FORM_H
#define AMBI_DETAIL_FORM_H

#include <ambi/detail/lists.h>
#ifndef __clang__
#pragma GCC system_header
#endif

/* clang-format off */
/* NOLINTBEGIN */

/* `what` is one of these, which finishes the name of the macro that takes (each, count, rank, k, indices, list, body).
 * After a slip, AMBI_REFUSE_ takes them. */
#define AMBI_A_KERNEL_(rule) rule##KERNEL_
#define AMBI_A_DEFINITION_(rule) rule##DEFINITION_
#define AMBI_A_DECLARATION_(rule) rule##DECLARATION_

/* After the list of parameters comes the body, cut at its commas, or nothing. ISO C wants an argument for `...`, even
 * if it is an empty one. */
#define AMBI_KERNEL_(what, k, indices, ...)                                                       \
    AMBI_KERNEL_AS_(what, AMBI_FORM_(indices, AMBI_FIRST_(__VA_ARGS__, ~)), k, indices,                \
                    __VA_ARGS__ AMBI_IF_BODY_(__VA_ARGS__)(AMBI_OPEN_, AMBI_COMMA_)())
#define AMBI_IF_BODY_(...) AMBI_IF_TUPLE_(AMBI_SECOND_(__VA_ARGS__, (), ~))(AMBI_NO_, AMBI_YES_)
#define AMBI_COMMA_() ,
#define AMBI_KERNEL_AS_(...) AMBI_KERNEL_BY_(__VA_ARGS__)
#define AMBI_KERNEL_BY_(what, verdict, ...) verdict(what)(__VA_ARGS__)
#define AMBI_ACCEPT_(what) what(AMBI_EXPAND_)
#define AMBI_REJECT_(what) AMBI_REFUSE_

/* Gives `AMBI_ACCEPT_, each, count, rank`, or `AMBI_REJECT_, message, ~, ~`. Each check names the next or a slip. */
#define AMBI_FORM_(indices, list) AMBI_IF_TUPLE_(indices)(AMBI_FORM_LIST_, AMBI_SLIP_INDEX_BRACKETS_)(indices, list)
#define AMBI_FORM_LIST_(indices, list) AMBI_IF_TUPLE_(list)(AMBI_FORM_INDEX_, AMBI_SLIP_LIST_BRACKETS_)(indices, list)
#define AMBI_FORM_INDEX_(indices, list) AMBI_IF_EMPTY_ indices(AMBI_SLIP_NO_INDEX_, AMBI_FORM_PARAMETER_)(indices, list)
#define AMBI_FORM_PARAMETER_(indices, list) AMBI_IF_EMPTY_ list(AMBI_SLIP_NO_PARAMETER_, AMBI_FORM_RANK_)(AMBI_RANK_ indices, list)
#define AMBI_RANK_(...) AMBI_RANK_FROM_(__VA_ARGS__, (), (), (), (), (), 3, 2, 1, ~)
#define AMBI_RANK_FROM_(a, b, c, d, e, f, g, h, rank, ...) rank
#define AMBI_FORM_RANK_(rank, list) AMBI_IF_TUPLE_(rank)(AMBI_SLIP_RANK_, AMBI_FORM_COUNT_)(rank, AMBI_COUNT_ list)
#define AMBI_FORM_COUNT_(rank, count) AMBI_FORM_COUNTED_(rank, AMBI_APPLY_(AMBI_FORM_OPEN_, AMBI_PARAMETER_(count)))
#define AMBI_FORM_OPEN_(tuple) AMBI_OPEN_ tuple
#define AMBI_FORM_COUNTED_(...) AMBI_FORM_BY_SORT_(__VA_ARGS__)
#define AMBI_FORM_BY_SORT_(rank, sort, ...) sort(AMBI_65TH_IS_)(rank, __VA_ARGS__)
#define AMBI_65TH_IS_COUNT_(rank, count) AMBI_ACCEPT_, AMBI_EACH_##count##_, count, rank
#define AMBI_65TH_IS_VALUE_ AMBI_SLIP_COUNT_
#define AMBI_65TH_IS_ACCUMULATOR_ AMBI_SLIP_COUNT_

#define AMBI_SLIP_(message) AMBI_REJECT_, message, ~, ~
#define AMBI_SLIP_INDEX_BRACKETS_(...) AMBI_SLIP_("needs brackets round its indices, as in (int i)")
#define AMBI_SLIP_LIST_BRACKETS_(...) AMBI_SLIP_("needs its parameters in brackets of their own, after its indices")
#define AMBI_SLIP_NO_INDEX_(...) AMBI_SLIP_("needs an index")
#define AMBI_SLIP_NO_PARAMETER_(...) AMBI_SLIP_("needs a parameter")
#define AMBI_SLIP_RANK_(...) AMBI_SLIP_("has more than 3 indices")
#define AMBI_SLIP_COUNT_(...) AMBI_SLIP_("has more than 64 parameters; pass some in a struct")

/* NOLINTEND */
/* clang-format on */

#endif
