# Finds cuBLAS in the CUDA Toolkit, for examples/cublas alone. Sets have_cublas and the conditional HAVE_CUBLAS.
AC_DEFUN([AMBI_CUBLAS], [
have_cublas=no
AS_IF([test "$have_cuda" = yes], [
  AC_MSG_CHECKING([for cuBLAS])
  cublas_saved_cppflags=$CPPFLAGS cublas_saved_libs=$LIBS
  CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS" LIBS="-L$CUDA_LIBDIR -Wl,-rpath-link,$CUDA_LIBDIR -lcublas $LIBS"
  AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cublas_v2.h>]], [[return !cublasGetStatusString(CUBLAS_STATUS_SUCCESS);]])],
    [have_cublas=yes])
  CPPFLAGS=$cublas_saved_cppflags LIBS=$cublas_saved_libs
  AC_MSG_RESULT([$have_cublas])])
AM_CONDITIONAL([HAVE_CUBLAS], [test "$have_cublas" = yes])
])
