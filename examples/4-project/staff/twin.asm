# Returns in $2 the number that appears twice, by comparing each with those before it.
# $1 offset of this number, $3 offset of an earlier one, $4 that number

.data
Numbers: .alloc 24

.text
Twin:   addi  $1, $0, Numbers
        swi   610
        addi  $1, $0, 0
Next:   addi  $1, $1, 4         # there is a twin, so this ends
        lw    $2, Numbers($1)
        add   $3, $1, $0
Back:   beq   $3, $0, Next      # none of the earlier ones matches
        addi  $3, $3, -4
        lw    $4, Numbers($3)
        bne   $4, $2, Back
        jr    $31
