# swi 610 fills the 24 words at the address in $1. Return with the number that appears twice in $2.

.data
Numbers: .alloc 24

.text
Twin:   addi  $1, $0, Numbers
        swi   610
        addi  $2, $0, 0         # replace this with your program
        jr    $31
