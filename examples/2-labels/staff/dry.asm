# Stores in Longest the most days in a row on which no rain fell.
# $1 offset of the day, $2 longest spell, $3 this spell, $4 offset of the end, $5 scratch

.data
Days:    .word 8
Rain:    .word 4, 0, 0, 0, 2, 0, 1, 7
Longest: .alloc 1

.text
Dry:    lw    $4, Days($0)
        sll   $4, $4, 2         # four bytes a day
        addi  $1, $0, 0
        addi  $2, $0, 0
Wet:    addi  $3, $0, 0         # a new spell begins
Next:   beq   $1, $4, Done
        lw    $5, Rain($1)
        addi  $1, $1, 4
        bne   $5, $0, Wet
        addi  $3, $3, 1         # one more dry day
        slt   $5, $2, $3
        add   $2, $2, $5        # a record is beaten by one day at most
        j     Next
Done:   sw    $2, Longest($0)
        jr    $31
