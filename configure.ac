AC_PREREQ([2.69])
dnl The release number is written once, in ambi/base.h.
AC_INIT([ambi], m4_esyscmd_s([sed -n 's/^#define AMBI_VERSION_[A-Z]* //p' include/ambi/base.h | paste -s -d . -]))
AC_SUBST([CONFIGURE_DEPENDENCIES], ['$(top_srcdir)/include/ambi/base.h'])
AC_CONFIG_SRCDIR([include/ambi.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static pic-only])
AS_IF([test "$enable_shared$enable_static" = yesyes],
  [AC_MSG_ERROR([--enable-static needs --disable-shared: a static library beside plug-ins would never use a GPU])])
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])

dnl Not in CFLAGS, where it would fail the checks below.
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat the compiler's warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

dnl Only tests use it, to show that the headers are also C++.
AC_ARG_VAR([CXX], [C++ compiler, for tests])
AC_CHECK_TOOLS([CXX], [g++ clang++ c++])

AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([timer_create], [rt])
AC_CHECK_DECL([__x86_64__])
AM_CONDITIONAL([X86_64], [test "$ac_cv_have_decl___x86_64__" = yes])
AMBI_NO_UNDEFINED
AMBI_LAUNCH_FLAGS
AMBI_OPENMP
AMBI_CUDA_TOOLKIT
AMBI_FORTRAN

dnl For the tests and examples. The library uses none of these.
PKG_PROG_PKG_CONFIG
AMBI_OPTIONAL_PACKAGE([CHECK], [check], [check >= 0.15], [the tests])
AMBI_OPTIONAL_PACKAGE([MPFR], [mpfr], [mpfr >= 4.0], [the test of the mathematical functions against MPFR])
AMBI_OPTIONAL_PACKAGE([PNG], [png], [libpng], [the examples that draw pictures])
AMBI_MPI
AMBI_CUBLAS

PKG_INSTALLDIR
AMBI_INSTALLED_TREE

AC_CONFIG_FILES([Makefile ambi.pc ambi-uninstalled.pc:packaging/ambi-uninstalled.pc.in
  ambi-nvcc.pc:packaging/ambi-nvcc.pc.in ambi-nvcc-uninstalled.pc:packaging/ambi-nvcc-uninstalled.pc.in
  ambi-fortran.pc:packaging/ambi-fortran.pc.in ambi-fortran-uninstalled.pc:packaging/ambi-fortran-uninstalled.pc.in
  packaging/ambi-config.cmake packaging/ambi-config-version.cmake packaging/modulefile])
AC_OUTPUT

AS_IF([test "$enable_shared" = yes], [library="shared, with plug-ins"], [library="static, with its backends built in"])
AS_IF([test "$have_check" = yes], [tests=on], [tests="off but for the scripts, without Check 0.15 or later"])
cat >&AS_MESSAGE_FD <<_EOF

$PACKAGE_STRING is configured:
  Prefix     $prefix
  Compiler   $CC $CFLAGS
  Library    $library
  OpenMP     $openmp_summary
  CUDA       $cuda_summary
  Fortran    $fortran_summary
  Tests      $tests
  Examples   MPI: $have_mpi, cuBLAS: $have_cublas, libpng: $have_png

_EOF
AS_IF([test "$have_openmp" = no], [AC_MSG_WARN([without OpenMP, loops on the CPU run on one thread])])
