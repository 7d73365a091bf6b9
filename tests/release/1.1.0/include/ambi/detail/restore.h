/* Brings back the macros that hide.h set aside. */
#define AMBI_RESTORE_MACRO_(name) AMBI_PRAGMA_TEXT_(pop_macro(#name))
AMBI_EACH_NAME_(AMBI_RESTORE_MACRO_)
