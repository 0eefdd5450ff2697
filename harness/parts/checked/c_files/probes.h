/* Follows the student's last line, where even static globals and functions are in reach. c_source.py adds the
   tables. They hold names and types, and nothing that a case gives or expects. */

#pragma GCC system_header

enum {
    MSWEEP_OTHER, MSWEEP_BOOL, MSWEEP_CHAR, MSWEEP_SCHAR, MSWEEP_UCHAR, MSWEEP_SHORT, MSWEEP_USHORT, MSWEEP_INT,
    MSWEEP_UINT, MSWEEP_LONG, MSWEEP_ULONG, MSWEEP_LLONG, MSWEEP_ULLONG, MSWEEP_FLOAT, MSWEEP_DOUBLE, MSWEEP_LDOUBLE,
    MSWEEP_TEXT
};

struct msweep_global {
    void *msweep_at;
    int msweep_kind, msweep_is_const, msweep_is_array;
    /* Numbers in the whole, and in each of its items. */
    unsigned long msweep_count, msweep_row;
};

long double msweep_number(int);
void *msweep_array(int, int);
void msweep_returned(void *, int);

#define MSWEEP_KIND(x) _Generic((x), _Bool: MSWEEP_BOOL, char: MSWEEP_CHAR, signed char: MSWEEP_SCHAR, \
    unsigned char: MSWEEP_UCHAR, short: MSWEEP_SHORT, unsigned short: MSWEEP_USHORT, int: MSWEEP_INT, \
    unsigned: MSWEEP_UINT, long: MSWEEP_LONG, unsigned long: MSWEEP_ULONG, long long: MSWEEP_LLONG, \
    unsigned long long: MSWEEP_ULLONG, float: MSWEEP_FLOAT, double: MSWEEP_DOUBLE, long double: MSWEEP_LDOUBLE, \
    char *: MSWEEP_TEXT, const char *: MSWEEP_TEXT, default: MSWEEP_OTHER)
#define MSWEEP_SAME __builtin_types_compatible_p
/* Only an array changes its type when it is used as a value. */
#define MSWEEP_IS_ARRAY(x) (!MSWEEP_SAME(__typeof__(x), __typeof__((void)0, (x))))
#define MSWEEP_ITEM(x) (*__builtin_choose_expr(MSWEEP_IS_ARRAY(x), (x), &(x)))
#define MSWEEP_LEAF(x) MSWEEP_ITEM(MSWEEP_ITEM(x))
#define MSWEEP_GLOBAL(x) {(void *)&(x), MSWEEP_KIND(MSWEEP_LEAF(x)), \
    MSWEEP_SAME(__typeof__(MSWEEP_LEAF(x)) *, const __typeof__(MSWEEP_LEAF(x)) *), MSWEEP_IS_ARRAY(x), \
    sizeof(x) / sizeof MSWEEP_LEAF(x), sizeof MSWEEP_ITEM(x) / sizeof MSWEEP_LEAF(x)}
#define MSWEEP_IS_VOID(call) MSWEEP_SAME(__typeof__(call), void)
#define MSWEEP_CALL(call) { \
    __auto_type msweep_result = __builtin_choose_expr(MSWEEP_IS_VOID(call), ((call), (void *)0), (call)); \
    msweep_returned((void *)&msweep_result, MSWEEP_KIND(msweep_result)); }
