/* Lists in the preprocessor: telling their shape, counting them, and calling a macro for each member. */
#ifndef AMBI_DETAIL_LISTS_H
#define AMBI_DETAIL_LISTS_H
#pragma GCC system_header /* For __VA_OPT__ before C23, too. */

/* clang-format off */
/* NOLINTBEGIN */

#define AMBI_OPEN_(...) __VA_ARGS__
#define AMBI_APPLY_(f, ...) f(__VA_ARGS__)
#define AMBI_FIRST_(a, ...) a
#define AMBI_SECOND_(a, b, ...) b
#define AMBI_REST_(a, ...) __VA_ARGS__
#define AMBI_SECOND_OF_(...) AMBI_SECOND_(__VA_ARGS__)
#define AMBI_REST_OF_(...) AMBI_REST_(__VA_ARGS__)
#define AMBI_QUOTE_(...) #__VA_ARGS__
#define AMBI_NOTHING_(...)

/* Each test gives one of these two, and so is followed by (yes, no). A tuple is text that starts with a bracket. */
#define AMBI_YES_(yes, no) yes
#define AMBI_NO_(yes, no) no
#define AMBI_IF_TUPLE_(text) AMBI_SECOND_OF_(AMBI_FOUND_TUPLE_ text, AMBI_NO_, ~)
#define AMBI_FOUND_TUPLE_(...) ~, AMBI_YES_,
#define AMBI_IF_EMPTY_(...) AMBI_SECOND_OF_(~ __VA_OPT__(, AMBI_NO_), AMBI_YES_, ~)

/* A parameter is a declaration or an accumulator's tuple. This makes a tuple of either, whose first field is a macro
 * that finishes the name of a pass. */
#define AMBI_PARAMETER_(p) AMBI_IF_TUPLE_(p)(AMBI_OPEN_, AMBI_DECLARATION_)(p)
#define AMBI_DECLARATION_(d) (AMBI_A_VALUE_, d, ~)
#define AMBI_A_VALUE_(pass) pass##VALUE_
#define AMBI_AN_ACCUMULATOR_(pass) pass##ACCUMULATOR_
#define AMBI_A_COUNT_(pass) pass##COUNT_

/* (AMBI_A_COUNT_, n) for a list of n members, up to 64. For a longer list it is the 65th member. */
#define AMBI_COUNT_(...) AMBI_65TH_(__VA_ARGS__, \
    (AMBI_A_COUNT_, 64), (AMBI_A_COUNT_, 63), (AMBI_A_COUNT_, 62), (AMBI_A_COUNT_, 61), (AMBI_A_COUNT_, 60), \
    (AMBI_A_COUNT_, 59), (AMBI_A_COUNT_, 58), (AMBI_A_COUNT_, 57), (AMBI_A_COUNT_, 56), (AMBI_A_COUNT_, 55), \
    (AMBI_A_COUNT_, 54), (AMBI_A_COUNT_, 53), (AMBI_A_COUNT_, 52), (AMBI_A_COUNT_, 51), (AMBI_A_COUNT_, 50), \
    (AMBI_A_COUNT_, 49), (AMBI_A_COUNT_, 48), (AMBI_A_COUNT_, 47), (AMBI_A_COUNT_, 46), (AMBI_A_COUNT_, 45), \
    (AMBI_A_COUNT_, 44), (AMBI_A_COUNT_, 43), (AMBI_A_COUNT_, 42), (AMBI_A_COUNT_, 41), (AMBI_A_COUNT_, 40), \
    (AMBI_A_COUNT_, 39), (AMBI_A_COUNT_, 38), (AMBI_A_COUNT_, 37), (AMBI_A_COUNT_, 36), (AMBI_A_COUNT_, 35), \
    (AMBI_A_COUNT_, 34), (AMBI_A_COUNT_, 33), (AMBI_A_COUNT_, 32), (AMBI_A_COUNT_, 31), (AMBI_A_COUNT_, 30), \
    (AMBI_A_COUNT_, 29), (AMBI_A_COUNT_, 28), (AMBI_A_COUNT_, 27), (AMBI_A_COUNT_, 26), (AMBI_A_COUNT_, 25), \
    (AMBI_A_COUNT_, 24), (AMBI_A_COUNT_, 23), (AMBI_A_COUNT_, 22), (AMBI_A_COUNT_, 21), (AMBI_A_COUNT_, 20), \
    (AMBI_A_COUNT_, 19), (AMBI_A_COUNT_, 18), (AMBI_A_COUNT_, 17), (AMBI_A_COUNT_, 16), (AMBI_A_COUNT_, 15), \
    (AMBI_A_COUNT_, 14), (AMBI_A_COUNT_, 13), (AMBI_A_COUNT_, 12), (AMBI_A_COUNT_, 11), (AMBI_A_COUNT_, 10), \
    (AMBI_A_COUNT_, 9), (AMBI_A_COUNT_, 8), (AMBI_A_COUNT_, 7), (AMBI_A_COUNT_, 6), (AMBI_A_COUNT_, 5), \
    (AMBI_A_COUNT_, 4), (AMBI_A_COUNT_, 3), (AMBI_A_COUNT_, 2), (AMBI_A_COUNT_, 1), ~)
#define AMBI_65TH_( \
    p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15, p16, p17, p18, p19, p20, p21, p22, p23, p24, \
    p25, p26, p27, p28, p29, p30, p31, p32, p33, p34, p35, p36, p37, p38, p39, p40, p41, p42, p43, p44, p45, p46, \
    p47, p48, p49, p50, p51, p52, p53, p54, p55, p56, p57, p58, p59, p60, p61, p62, p63, p64, p, ...) p

/* For each parameter, calls the macro whose name is `pass` and VALUE_ or ACCUMULATOR_, with (k, n, its fields...). No
 * two parameters have the same n. `each` is the AMBI_EACH_ macro for the list's length. */
#define AMBI_PASS_(pass, k, each, list) AMBI_PASS_OVER_(each, (pass, k), AMBI_OPEN_ list)
#define AMBI_PASS_OVER_(each, context, ...) each(AMBI_VISIT_, context, __VA_ARGS__)
#define AMBI_VISIT_(context, n, p) AMBI_VISIT_TUPLE_(context, n, AMBI_PARAMETER_(p))
#define AMBI_VISIT_TUPLE_(context, n, tuple) AMBI_VISIT_FIELDS_(AMBI_OPEN_ context, n, AMBI_OPEN_ tuple)
#define AMBI_VISIT_FIELDS_(...) AMBI_VISIT_SORT_(__VA_ARGS__)
#define AMBI_VISIT_SORT_(pass, k, n, sort, ...) sort(pass)(k, n, __VA_ARGS__)

#define AMBI_EACH_1_(f, k, p) f(k, 1, p)
#define AMBI_EACH_2_(f, k, p, ...) f(k, 2, p) AMBI_EACH_1_(f, k, __VA_ARGS__)
#define AMBI_EACH_3_(f, k, p, ...) f(k, 3, p) AMBI_EACH_2_(f, k, __VA_ARGS__)
#define AMBI_EACH_4_(f, k, p, ...) f(k, 4, p) AMBI_EACH_3_(f, k, __VA_ARGS__)
#define AMBI_EACH_5_(f, k, p, ...) f(k, 5, p) AMBI_EACH_4_(f, k, __VA_ARGS__)
#define AMBI_EACH_6_(f, k, p, ...) f(k, 6, p) AMBI_EACH_5_(f, k, __VA_ARGS__)
#define AMBI_EACH_7_(f, k, p, ...) f(k, 7, p) AMBI_EACH_6_(f, k, __VA_ARGS__)
#define AMBI_EACH_8_(f, k, p, ...) f(k, 8, p) AMBI_EACH_7_(f, k, __VA_ARGS__)
#define AMBI_EACH_9_(f, k, p, ...) f(k, 9, p) AMBI_EACH_8_(f, k, __VA_ARGS__)
#define AMBI_EACH_10_(f, k, p, ...) f(k, 10, p) AMBI_EACH_9_(f, k, __VA_ARGS__)
#define AMBI_EACH_11_(f, k, p, ...) f(k, 11, p) AMBI_EACH_10_(f, k, __VA_ARGS__)
#define AMBI_EACH_12_(f, k, p, ...) f(k, 12, p) AMBI_EACH_11_(f, k, __VA_ARGS__)
#define AMBI_EACH_13_(f, k, p, ...) f(k, 13, p) AMBI_EACH_12_(f, k, __VA_ARGS__)
#define AMBI_EACH_14_(f, k, p, ...) f(k, 14, p) AMBI_EACH_13_(f, k, __VA_ARGS__)
#define AMBI_EACH_15_(f, k, p, ...) f(k, 15, p) AMBI_EACH_14_(f, k, __VA_ARGS__)
#define AMBI_EACH_16_(f, k, p, ...) f(k, 16, p) AMBI_EACH_15_(f, k, __VA_ARGS__)
#define AMBI_EACH_17_(f, k, p, ...) f(k, 17, p) AMBI_EACH_16_(f, k, __VA_ARGS__)
#define AMBI_EACH_18_(f, k, p, ...) f(k, 18, p) AMBI_EACH_17_(f, k, __VA_ARGS__)
#define AMBI_EACH_19_(f, k, p, ...) f(k, 19, p) AMBI_EACH_18_(f, k, __VA_ARGS__)
#define AMBI_EACH_20_(f, k, p, ...) f(k, 20, p) AMBI_EACH_19_(f, k, __VA_ARGS__)
#define AMBI_EACH_21_(f, k, p, ...) f(k, 21, p) AMBI_EACH_20_(f, k, __VA_ARGS__)
#define AMBI_EACH_22_(f, k, p, ...) f(k, 22, p) AMBI_EACH_21_(f, k, __VA_ARGS__)
#define AMBI_EACH_23_(f, k, p, ...) f(k, 23, p) AMBI_EACH_22_(f, k, __VA_ARGS__)
#define AMBI_EACH_24_(f, k, p, ...) f(k, 24, p) AMBI_EACH_23_(f, k, __VA_ARGS__)
#define AMBI_EACH_25_(f, k, p, ...) f(k, 25, p) AMBI_EACH_24_(f, k, __VA_ARGS__)
#define AMBI_EACH_26_(f, k, p, ...) f(k, 26, p) AMBI_EACH_25_(f, k, __VA_ARGS__)
#define AMBI_EACH_27_(f, k, p, ...) f(k, 27, p) AMBI_EACH_26_(f, k, __VA_ARGS__)
#define AMBI_EACH_28_(f, k, p, ...) f(k, 28, p) AMBI_EACH_27_(f, k, __VA_ARGS__)
#define AMBI_EACH_29_(f, k, p, ...) f(k, 29, p) AMBI_EACH_28_(f, k, __VA_ARGS__)
#define AMBI_EACH_30_(f, k, p, ...) f(k, 30, p) AMBI_EACH_29_(f, k, __VA_ARGS__)
#define AMBI_EACH_31_(f, k, p, ...) f(k, 31, p) AMBI_EACH_30_(f, k, __VA_ARGS__)
#define AMBI_EACH_32_(f, k, p, ...) f(k, 32, p) AMBI_EACH_31_(f, k, __VA_ARGS__)
#define AMBI_EACH_33_(f, k, p, ...) f(k, 33, p) AMBI_EACH_32_(f, k, __VA_ARGS__)
#define AMBI_EACH_34_(f, k, p, ...) f(k, 34, p) AMBI_EACH_33_(f, k, __VA_ARGS__)
#define AMBI_EACH_35_(f, k, p, ...) f(k, 35, p) AMBI_EACH_34_(f, k, __VA_ARGS__)
#define AMBI_EACH_36_(f, k, p, ...) f(k, 36, p) AMBI_EACH_35_(f, k, __VA_ARGS__)
#define AMBI_EACH_37_(f, k, p, ...) f(k, 37, p) AMBI_EACH_36_(f, k, __VA_ARGS__)
#define AMBI_EACH_38_(f, k, p, ...) f(k, 38, p) AMBI_EACH_37_(f, k, __VA_ARGS__)
#define AMBI_EACH_39_(f, k, p, ...) f(k, 39, p) AMBI_EACH_38_(f, k, __VA_ARGS__)
#define AMBI_EACH_40_(f, k, p, ...) f(k, 40, p) AMBI_EACH_39_(f, k, __VA_ARGS__)
#define AMBI_EACH_41_(f, k, p, ...) f(k, 41, p) AMBI_EACH_40_(f, k, __VA_ARGS__)
#define AMBI_EACH_42_(f, k, p, ...) f(k, 42, p) AMBI_EACH_41_(f, k, __VA_ARGS__)
#define AMBI_EACH_43_(f, k, p, ...) f(k, 43, p) AMBI_EACH_42_(f, k, __VA_ARGS__)
#define AMBI_EACH_44_(f, k, p, ...) f(k, 44, p) AMBI_EACH_43_(f, k, __VA_ARGS__)
#define AMBI_EACH_45_(f, k, p, ...) f(k, 45, p) AMBI_EACH_44_(f, k, __VA_ARGS__)
#define AMBI_EACH_46_(f, k, p, ...) f(k, 46, p) AMBI_EACH_45_(f, k, __VA_ARGS__)
#define AMBI_EACH_47_(f, k, p, ...) f(k, 47, p) AMBI_EACH_46_(f, k, __VA_ARGS__)
#define AMBI_EACH_48_(f, k, p, ...) f(k, 48, p) AMBI_EACH_47_(f, k, __VA_ARGS__)
#define AMBI_EACH_49_(f, k, p, ...) f(k, 49, p) AMBI_EACH_48_(f, k, __VA_ARGS__)
#define AMBI_EACH_50_(f, k, p, ...) f(k, 50, p) AMBI_EACH_49_(f, k, __VA_ARGS__)
#define AMBI_EACH_51_(f, k, p, ...) f(k, 51, p) AMBI_EACH_50_(f, k, __VA_ARGS__)
#define AMBI_EACH_52_(f, k, p, ...) f(k, 52, p) AMBI_EACH_51_(f, k, __VA_ARGS__)
#define AMBI_EACH_53_(f, k, p, ...) f(k, 53, p) AMBI_EACH_52_(f, k, __VA_ARGS__)
#define AMBI_EACH_54_(f, k, p, ...) f(k, 54, p) AMBI_EACH_53_(f, k, __VA_ARGS__)
#define AMBI_EACH_55_(f, k, p, ...) f(k, 55, p) AMBI_EACH_54_(f, k, __VA_ARGS__)
#define AMBI_EACH_56_(f, k, p, ...) f(k, 56, p) AMBI_EACH_55_(f, k, __VA_ARGS__)
#define AMBI_EACH_57_(f, k, p, ...) f(k, 57, p) AMBI_EACH_56_(f, k, __VA_ARGS__)
#define AMBI_EACH_58_(f, k, p, ...) f(k, 58, p) AMBI_EACH_57_(f, k, __VA_ARGS__)
#define AMBI_EACH_59_(f, k, p, ...) f(k, 59, p) AMBI_EACH_58_(f, k, __VA_ARGS__)
#define AMBI_EACH_60_(f, k, p, ...) f(k, 60, p) AMBI_EACH_59_(f, k, __VA_ARGS__)
#define AMBI_EACH_61_(f, k, p, ...) f(k, 61, p) AMBI_EACH_60_(f, k, __VA_ARGS__)
#define AMBI_EACH_62_(f, k, p, ...) f(k, 62, p) AMBI_EACH_61_(f, k, __VA_ARGS__)
#define AMBI_EACH_63_(f, k, p, ...) f(k, 63, p) AMBI_EACH_62_(f, k, __VA_ARGS__)
#define AMBI_EACH_64_(f, k, p, ...) f(k, 64, p) AMBI_EACH_63_(f, k, __VA_ARGS__)

/* Calls f(k, axis, declaration) for each index. Axes are numbered so that the innermost is always 2. */
#define AMBI_AXES_(f, k, rank, indices) AMBI_APPLY_(AMBI_AXES_##rank##_, f, k, AMBI_OPEN_ indices)
#define AMBI_AXES_1_(f, k, a) f(k, 2, a)
#define AMBI_AXES_2_(f, k, a, b) f(k, 1, a) f(k, 2, b)
#define AMBI_AXES_3_(f, k, a, b, c) f(k, 0, a) f(k, 1, b) f(k, 2, c)

/* NOLINTEND */
/* clang-format on */

#endif
