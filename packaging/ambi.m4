# serial 1

# AMBI_CHECK_LIBRARY([MINIMUM-VERSION], [ACTION-IF-FOUND], [ACTION-IF-NOT-FOUND])
#
# Finds ambi with pkg-config, proves that the C compiler can build and link a kernel with it, and substitutes
# AMBI_CFLAGS and AMBI_LIBS. Adds the options --with-ambi=PREFIX and --without-ambi. ACTION-IF-NOT-FOUND is by default
# to stop; it may use $ambi_problem.
AC_DEFUN([AMBI_CHECK_LIBRARY], [
AC_REQUIRE([AC_PROG_CC])
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
AC_ARG_WITH([ambi], [AS_HELP_STRING([--with-ambi=PREFIX], [use the ambi that is installed in PREFIX])])

ambi_problem=
AS_IF([test "$with_ambi" = no], [ambi_problem="--without-ambi was given"], [_AMBI_FIND_FLAGS([m4_default([$1], [1])])])
AS_IF([test -z "$ambi_problem"], [_AMBI_TRY_KERNEL])
AS_IF([test -z "$ambi_problem"], [$2],
  [AMBI_CFLAGS= AMBI_LIBS=
   m4_default([$3], [AC_MSG_ERROR([ambi is needed, but $ambi_problem])])])
])

AC_DEFUN([_AMBI_FIND_FLAGS], [
ambi_saved_path=$PKG_CONFIG_PATH
AS_CASE([$with_ambi], [""|yes], [], [
  ambi_problem="there is no ambi.pc under $with_ambi"
  for ambi_file in "$with_ambi"/lib*/pkgconfig/ambi.pc "$with_ambi"/lib/*/pkgconfig/ambi.pc; do
    test -f "$ambi_file" || continue
    PKG_CONFIG_PATH=`cd "${ambi_file%/*}" && pwd`
    export PKG_CONFIG_PATH
    ambi_problem=
    break
  done])
AS_IF([test -z "$ambi_problem"], [PKG_CHECK_MODULES([AMBI], [ambi >= $1], [],
  [ambi_problem="pkg-config finds no ambi $1 or later; set PKG_CONFIG_PATH or give --with-ambi=PREFIX"])])
PKG_CONFIG_PATH=$ambi_saved_path
])

AC_DEFUN([_AMBI_TRY_KERNEL], [
AC_MSG_CHECKING([whether $CC builds an ambi kernel])
AC_LANG_PUSH([C])
ambi_saved_CFLAGS=$CFLAGS ambi_saved_LIBS=$LIBS
CFLAGS="$CFLAGS $AMBI_CFLAGS" LIBS="$AMBI_LIBS $LIBS"
AC_LINK_IFELSE(
  [AC_LANG_PROGRAM([[#include <ambi.h>
AMBI_KERNEL(count, (int i), (AMBI_SUM(int, sum)), { *sum += i; })]],
    [[int sum = 0; return ambi_for_each(NULL, 4, count, &sum) != AMBI_OK;]])],
  [AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])
   ambi_problem="$CC cannot build a kernel, which takes gcc or clang and C11; see config.log"])
CFLAGS=$ambi_saved_CFLAGS LIBS=$ambi_saved_LIBS
AC_LANG_POP([C])
])
