# One makefile for the whole tree. Each folder adds to these lists in its Makemodule.am.
ACLOCAL_AMFLAGS = -I m4

# No installed file, nor its debug information, says where it was built.
HIDE_FOLDERS = '-ffile-prefix-map=$(abs_top_srcdir)=.' '-ffile-prefix-map=$(abs_top_builddir)=.'

AM_CPPFLAGS = -I$(top_srcdir)/include -I$(top_srcdir)/src -D_GNU_SOURCE $(HIDE_FOLDERS)
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(KERNEL_FLAGS) \
	-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
dist_man_MANS = man/ambi.3 man/ambi.7
BUILT_SOURCES =
CLEANFILES =
TESTS =
EXTRA_DIST = CONTRIBUTING.md LICENSE NEWS.md README.md quickstart docs

include include/Makemodule.am
include src/lang/Makemodule.am
include src/core/Makemodule.am
include src/batch/Makemodule.am
include src/math/Makemodule.am
include src/host/Makemodule.am
include src/process/Makemodule.am
include src/profile/Makemodule.am
include src/algorithm/Makemodule.am
include backends/Makemodule.am
include src/cli/Makemodule.am
include examples/Makemodule.am
include examples/fields/Makemodule.am
include examples/fortran/Makemodule.am
include examples/hydro/Makemodule.am
include examples/serial/Makemodule.am
include bench/Makemodule.am
include bench/boxes/Makemodule.am
include bench/batch/Makemodule.am
include bench/grids/Makemodule.am
include bench/loops/Makemodule.am
include bench/math/Makemodule.am
include tests/Makemodule.am
include tests/install/Makemodule.am
include packaging/Makemodule.am
include fortran/Makemodule.am
