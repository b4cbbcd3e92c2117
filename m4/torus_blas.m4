# TORUS_TRY_BLAS(compiler flags, libraries): takes them if none was found yet and they work.
AC_DEFUN([TORUS_TRY_BLAS], [
AS_IF([test "$torus_blas" = no], [
    torus_saved_CPPFLAGS=$CPPFLAGS torus_saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $1" LIBS="$2 $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cblas.h>]], [[
        double a = 1, c = 0;
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &a, 1, 1, &c, 1);
        ]])],
        [torus_blas=yes BLAS_CFLAGS="$1" BLAS_LIBS="$2"])
    CPPFLAGS=$torus_saved_CPPFLAGS LIBS=$torus_saved_LIBS])
])

# Finds a CBLAS for examples/fox. Sets BLAS_CFLAGS and BLAS_LIBS, and the conditional HAVE_BLAS.
# A module called blas may hold the Fortran interface alone, so every candidate is linked.
AC_DEFUN([TORUS_BLAS], [
AC_REQUIRE([PKG_PROG_PKG_CONFIG])
AC_ARG_VAR([BLAS_CFLAGS], [C compiler flags that find cblas.h])
AC_ARG_VAR([BLAS_LIBS], [linker flags for a CBLAS, instead of searching for one])
AC_MSG_CHECKING([for a CBLAS])
torus_blas=no
AS_IF([test -n "$BLAS_LIBS"], [TORUS_TRY_BLAS([$BLAS_CFLAGS], [$BLAS_LIBS])], [
    for torus_name in openblas cblas blas; do
        torus_cflags=`$PKG_CONFIG --cflags $torus_name 2>/dev/null`
        torus_libs=`$PKG_CONFIG --libs $torus_name 2>/dev/null` || torus_libs=-l$torus_name
        TORUS_TRY_BLAS([$BLAS_CFLAGS $torus_cflags], [$torus_libs])
    done])
AS_IF([test "$torus_blas" = yes], [AC_MSG_RESULT([$BLAS_LIBS])], [
    AC_MSG_RESULT([no])
    AC_MSG_WARN([examples/fox needs a CBLAS: install the package libblas-dev or libopenblas-dev])])
# As system headers, so that our warnings and linters apply to our code alone.
BLAS_CFLAGS=`echo " $BLAS_CFLAGS" | sed 's| -I| -isystem |g'`
AM_CONDITIONAL([HAVE_BLAS], [test "$torus_blas" = yes])
])
