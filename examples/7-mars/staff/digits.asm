# Prints the sum of the digits of each number that it reads, until a 0.

        .text
        .globl main
main:   li    $v0, 5            # read a number
        syscall
        beqz  $v0, done
        move  $a0, $v0
        jal   digit_sum
        move  $a0, $v0
        li    $v0, 1            # print the sum
        syscall
        li    $a0, '\n'
        li    $v0, 11
        syscall
        j     main
done:   li    $v0, 10
        syscall

# Gives in $v0 the sum of the digits of $a0, which is not negative.
digit_sum:
        li    $v0, 0
        li    $t0, 10
next:   div   $a0, $t0
        mfhi  $t1               # the last digit
        mflo  $a0
        add   $v0, $v0, $t1
        bnez  $a0, next
        jr    $ra
