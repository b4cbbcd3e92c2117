# TORUS_OPEN_MPI
#
# Finds Open MPI through its wrapper compiler and sets MPI_CPPFLAGS, MPI_LIBS, OMPI_LIBS (what a
# component links), MPIRUN and ompilibdir (where that Open MPI looks for components).
AC_DEFUN([TORUS_OPEN_MPI], [
AC_ARG_VAR([MPICC], [Open MPI's C wrapper compiler])
AC_PATH_PROGS([MPICC], [mpicc.openmpi mpicc])
AS_IF([test -z "$MPICC" || ! "$MPICC" --showme:version >/dev/null 2>&1],
      [AC_MSG_ERROR([Open MPI's mpicc was not found: install the package libopenmpi-dev])])
torus_path="`AS_DIRNAME(["$MPICC"])`:$PATH"
AC_PATH_PROG([OMPI_INFO], [ompi_info], [], [$torus_path])
AC_PATH_PROGS([MPIRUN], [mpirun.openmpi mpirun], [], [$torus_path])
AC_PATH_PROGS([MPIFORT], [mpifort.openmpi mpifort], [], [$torus_path])
AS_IF([test -z "$OMPI_INFO" || test -z "$MPIRUN"],
      [AC_MSG_ERROR([ompi_info or mpirun was not found: install the package openmpi-bin])])

# As system headers, so that our warnings apply to our code alone.
for torus_dir in `"$MPICC" --showme:incdirs`; do
    MPI_CPPFLAGS="$MPI_CPPFLAGS -isystem $torus_dir"
done
MPI_CPPFLAGS="$MPI_CPPFLAGS -idirafter `cd "$srcdir" && pwd`/config/include"
MPI_LIBS=`"$MPICC" --showme:link`
OMPI_LIBS="$MPI_LIBS -lopen-pal"

torus_saved_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $MPI_CPPFLAGS"
AC_CHECK_HEADER([ompi/mca/coll/coll.h], [],
    [AC_MSG_ERROR([Open MPI's internal headers are missing: install the package libopenmpi-dev,
or configure Open MPI with --with-devel-headers])],
    [#include "ompi_config.h"])
AC_MSG_CHECKING([whether Open MPI is release 4.1])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <mpi.h>
_Static_assert(4 == OMPI_MAJOR_VERSION && 1 == OMPI_MINOR_VERSION, "release");]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([torus needs Open MPI 4.1: name its wrapper compiler with MPICC=PATH])])
CPPFLAGS=$torus_saved_cppflags

OMPI_COMPONENT_DIR=`"$OMPI_INFO" --path pkglibdir --parsable | sed -n 's/^path:pkglibdir://p'`
AC_ARG_WITH([component-dir],
    [AS_HELP_STRING([--with-component-dir=DIR],
                    [install the plug-in in DIR @<:@where Open MPI keeps its own@:>@])],
    [ompilibdir=$withval], [ompilibdir=$OMPI_COMPONENT_DIR])

AC_SUBST([MPI_CPPFLAGS])
AC_SUBST([MPI_LIBS])
AC_SUBST([OMPI_LIBS])
AC_SUBST([OMPI_COMPONENT_DIR])
AC_SUBST([ompilibdir])
])
