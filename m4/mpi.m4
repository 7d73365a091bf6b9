# Finds MPI, for one example and its test.
#
# Sets have_mpi and the conditional HAVE_MPI, and substitutes MPIRUN, and MPI_CFLAGS and MPI_LIBS for use with $CC.
AC_DEFUN([AMBI_MPI], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out the MPI example (default: if MPI is not found)])])
AC_ARG_VAR([MPICC], [MPI compiler wrapper, which is asked for its flags])
AC_ARG_VAR([MPIRUN], [MPI launcher, for tests])
AC_ARG_VAR([MPI_CFLAGS], [C compiler flags for MPI, overriding MPICC])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, overriding MPICC])

have_mpi=no
AS_IF([test "$with_mpi" != no], [
  AC_CHECK_PROGS([MPICC], [mpicc])
  AC_CHECK_PROGS([MPIRUN], [mpirun mpiexec])
  AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS" && test -n "$MPICC"], [_AMBI_MPI_FLAGS])
  AC_MSG_CHECKING([whether $CC links an MPI program])
  saved_CFLAGS=$CFLAGS saved_LIBS=$LIBS
  CFLAGS="$CFLAGS $MPI_CFLAGS" LIBS="$MPI_LIBS $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return MPI_Init(0, 0);]])], [have_mpi=yes])
  CFLAGS=$saved_CFLAGS LIBS=$saved_LIBS
  AC_MSG_RESULT([$have_mpi])])
AS_IF([test "$with_mpi/$have_mpi" = yes/no], [AC_MSG_ERROR([MPI was asked for, but is unusable; see config.log])])
AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
])

# The wrappers of Open MPI, MPICH and their kin all take -show.
AC_DEFUN([_AMBI_MPI_FLAGS], [
mpi_previous=
for mpi_word in `$MPICC -show 2>&AS_MESSAGE_LOG_FD | tr -d '"'`; do
  AS_CASE([$mpi_previous$mpi_word],
    [-Xlinker?*], [MPI_LIBS="$MPI_LIBS -Wl,$mpi_word"],
    [-I*], [MPI_CFLAGS="$MPI_CFLAGS -isystem ${mpi_word@%:@-I}"],
    [-D*], [MPI_CFLAGS="$MPI_CFLAGS $mpi_word"],
    [-L*|-l*|-Wl,*|-pthread], [MPI_LIBS="$MPI_LIBS $mpi_word"])
  AS_IF([test "$mpi_word" = -Xlinker], [mpi_previous=$mpi_word], [mpi_previous=])
done
])
