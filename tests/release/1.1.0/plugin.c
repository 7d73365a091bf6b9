/* Release 1.1.0 requires no more of a backend than 1.0.0 did. */
#include "../1.0.0/plugin.c" /* NOLINT(bugprone-suspicious-include) */
