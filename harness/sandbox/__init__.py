"""One sandbox for C, Python and the compiler. docs/security.md says what it promises."""
