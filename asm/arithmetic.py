"""What instructions compute in every dialect, where Python has no operator for it. The caller cuts to 32 bits."""


def nor(first: int, second: int) -> int:
    return ~(first | second)


def shifted_left(value: int, bits: int) -> int:
    return value << bits % 32


def shifted_right(value: int, bits: int) -> int:
    return value >> bits % 32


def upper_word(first: int, second: int) -> int:
    """The upper 32 bits of their product."""
    return first * second >> 32


def in_upper_half(value: int, _: int) -> int:
    return value << 16
