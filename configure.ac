AC_PREREQ([2.69])
AC_INIT([ambi], [1.0.0])
AC_CONFIG_SRCDIR([include/ambi.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([dlopen disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
AM_CONDITIONAL([SHARED], [test "$enable_shared" = yes])

AC_OPENMP
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([sqrt], [m])

AMBI_CUDA_TOOLKIT

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

AC_CONFIG_FILES([Makefile ambi.pc])
AC_OUTPUT
