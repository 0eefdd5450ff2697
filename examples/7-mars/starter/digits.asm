# Read numbers, one a line, until a 0. Print the sum of each one's digits on a line of its own.
# Do not use rem.
#
# Name:

        .text
        .globl main
main:   li    $v0, 10           # replace this with your program
        syscall

# Gives in $v0 the sum of the digits of $a0, which is not negative.
digit_sum:
        jr    $ra
