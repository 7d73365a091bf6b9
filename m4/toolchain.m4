# What the C compiler and its linker can do, and the libraries that tests and examples may use.

# Substitutes NO_UNDEFINED, which makes a missing symbol an error when a shared object is linked, not when it is loaded.
# It is empty where the flags rule that out: clang's sanitizers leave their symbols to the program.
AC_DEFUN([AMBI_NO_UNDEFINED], [
AC_MSG_CHECKING([whether shared objects link with -z defs])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -fPIC -shared -Wl,-z,defs"
AC_LINK_IFELSE([AC_LANG_SOURCE([[int next(int *p); int next(int *p) { return *p + 1; }]])],
  [AC_MSG_RESULT([yes])
   NO_UNDEFINED=-Wl,-z,defs],
  [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS
AC_SUBST([NO_UNDEFINED])
])

# Substitutes LAUNCH_CFLAGS, for code that every launch passes through. On x86-64 gcc clears a struct with `rep stos`,
# which is slower to start than a call of memset. A launch has half a dozen.
AC_DEFUN([AMBI_LAUNCH_FLAGS], [
AC_MSG_CHECKING([whether $CC takes -mstringop-strategy])
saved_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS -mstringop-strategy=libcall"
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[int next;]])],
  [AC_MSG_RESULT([yes])
   LAUNCH_CFLAGS=-mstringop-strategy=libcall],
  [AC_MSG_RESULT([no])])
CFLAGS=$saved_CFLAGS
AC_SUBST([LAUNCH_CFLAGS])
])

# Sets have_openmp, openmp_summary, OPENMP_CFLAGS, and openmp_libs for programs that link the static library.
AC_DEFUN([AMBI_OPENMP], [
AC_OPENMP
have_openmp=no
AS_CASE([$enable_openmp/$ac_cv_prog_c_openmp],
  [no/*], [openmp_summary="no (--disable-openmp)"],
  [*/unsupported], [openmp_summary="no ($CC lacks it; clang needs libomp)"
    AS_IF([test "$enable_openmp" = yes], [AC_MSG_ERROR([OpenMP was asked for, but $CC lacks it; clang needs libomp])])],
  [have_openmp=yes openmp_summary=yes])
dnl Naming the library leaves the user's own OpenMP pragmas off, and works from any compiler.
openmp_libs=$OPENMP_CFLAGS
openmp_words=`$CC $OPENMP_CFLAGS -v /dev/null -o conftest 2>&1`
AS_CASE([$openmp_words], [*-lgomp*], [openmp_libs=-lgomp],
  [*-lomp*], [for openmp_word in $openmp_words; do
      AS_CASE([$openmp_word], [-L/*], [test -f "${openmp_word@%:@-L}/libomp.so" && openmp_libs="$openmp_word -lomp" && break])
    done])
])

# AMBI_OPTIONAL_PACKAGE(NAME, name, MODULE, PURPOSE)
# Adds --with-name. Sets have_name and the conditional HAVE_NAME, and substitutes NAME_CFLAGS and NAME_LIBS.
AC_DEFUN([AMBI_OPTIONAL_PACKAGE], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [leave out $4 (default: if pkg-config lacks $3)])])
have_$2=no
AS_IF([test "$with_$2" != no], [PKG_CHECK_MODULES([$1], [$3], [have_$2=yes], [:])])
AS_IF([test "$with_$2/$have_$2" = yes/no], [AC_MSG_ERROR([--with-$2 was given, but pkg-config does not find $3])])
AM_CONDITIONAL([HAVE_$1], [test "$have_$2" = yes])
])
