# A solver for P1-2 that thinks about eight squares at once.
#
# A row of the field is one word, and a square is one hex digit of it (column 0 is the lowest):
#
#     0111  hidden        0001  a mine        nnn0  safe, showing the count nnn (8 is kept as 0)
#
# So bit 0 says "not known to be safe", and bits 0 and 1 together say "hidden". Mask either
# fact out of three rows, add the rows, then add each digit to its two neighbours: every digit
# now holds a total for the block around its square. For a square that shows a count,
#
#     safe squares still hidden around it = not known to be safe - count
#     mines still hidden around it        = hidden - safe squares still hidden
#
# If exactly one of the two is zero, the square is a WITNESS: its hidden neighbours are all
# mines, or all safe.
#
# The scan runs down from row 7 to row 0. At a row with witnesses it plays all their neighbours,
# then resumes just above the highest row that changed. A scan that gets past row 0 has proved a
# guess necessary. The guess is the first hidden square from row 7 down, so the rows above it are
# finished, those far below are untouched, and few rows need a second look. It also means that
# the scan never meets a count with more than 5 hidden neighbours.
#
# No value ever leaves the signed 32-bit range. Column 7 holds the sign, so its digit is stored
# 8 too low, and it has a digit of its own in some constants. MiSaSiM cuts hex to 16 bits but
# keeps a decimal operand of andi, ori, xori and addiu whole: the comments give the hex.
#
# While scanning                              While playing
# $1  mines not yet found                     $1  mines not yet found
# $3  totals of hidden squares                $2 $3 $4  square, command and reply of swi 568
# $4  totals of not known to be safe          $5  8 * row + 12
# $6  8 * row + 8                             $6  where the scan resumes; 0 until the first move
# $7  the row's word                          $7  the $5 to stop at; 0 for a guess
# $8  its safe squares, then its witnesses    $8  the columns to play
# $2 $5 $9  scratch                           $9  the row's word, or scratch

# Rows lie 8 bytes apart, as their square numbers do; the gaps are never touched and cost nothing.
# A word of zeros lies beyond each end. The four labels are the offsets that the code needs.
.data
Below:  .alloc 1
Played: .alloc 1
Here:   .word 0
        .alloc 1
Above:  .word -143165577            # row 0: F7777777, all hidden
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577
        .alloc 1
        .word -143165577            # row 7
        .alloc 1
        .word 0

.text
Start:  swi   567                   # bury the mines; $1 = how many
        addi  $6, $0, 8             # scan from past row 0, which leads to the first guess

Scan:   addi  $6, $6, -8
        lw    $7, Here($6)
        andi  $4, $7, 286331153     # 11111111
        xori  $8, $4, 286331153
        beq   $7, $0, Edge          # a real row is never 0: that takes a 4 in column 7 beside a 0
        beq   $8, $0, Scan          # the row shows no count

        sra   $7, $7, 1             # the counts; also brings each square's bit 1 to bit 0
        and   $3, $7, $4
        lw    $2, Above($6)
        andi  $5, $2, 286331153
        sra   $2, $2, 1
        and   $2, $2, $5
        add   $3, $3, $2
        lw    $2, Below($6)
        andi  $9, $2, 286331153
        sra   $2, $2, 1
        and   $2, $2, $9
        add   $3, $3, $2            # hidden, in three rows
        add   $5, $5, $9
        add   $4, $4, $5            # not known to be safe, in three rows

        andi  $2, $3, 268435455     # 0FFFFFFF: add the columns on either side
        sll   $2, $2, 4
        add   $2, $2, $3
        sra   $3, $3, 4
        add   $3, $3, $2
        andi  $2, $4, 268435455
        sll   $2, $2, 4
        add   $2, $2, $5            # without the square itself, or a mine among mines would borrow
        sra   $4, $4, 4
        add   $4, $4, $2

# Both numbers are worked out 7 too high, so that bit 3 of a digit tells zero from the rest.
# A digit can also be 8 off, since its count may be an 8 and the shift gave it bit 0 of the next
# square. That flips bit 3 in both numbers, which xor ignores, and carries only into a mine or
# a hidden square. Their digits are rubbish, but never carry into the digit of a count.
        addiu $4, $4, -1216907401   # B7777777
        sub   $4, $4, $7            # 7 + safe squares still hidden
        sub   $3, $3, $4
        addiu $3, $3, -286331154    # EEEEEEEE: 7 + mines still hidden
        xor   $3, $3, $4
        sra   $3, $3, 3
        and   $8, $8, $3            # the witnesses
        beq   $8, $0, Scan

Choose: sra   $4, $4, 1             # of 7 + 0 to 7 + 5, only the first has both bits 1 and 2
        and   $3, $4, $8
        sra   $4, $4, 1
        and   $3, $3, $4            # the witnesses that have no safe square left
        beq   $3, $0, Spread        # none, and 0 is the command to open
        add   $8, $3, $0            # flag first; the other witnesses will be found again
        addi  $3, $0, 1
Spread: andi  $2, $8, 268435455     # each witness's column and the two beside it
        sll   $2, $2, 4
        or    $2, $2, $8
        sra   $8, $8, 4
        or    $8, $8, $2
        addi  $5, $6, 20            # play the row above, this row and the row below
        addi  $7, $6, -12
        addi  $6, $0, 0

Row:    addi  $5, $5, -8
        beq   $5, $7, Scan
        lw    $9, Played($5)
Find:   sra   $2, $9, 1
        and   $2, $2, $9
        and   $2, $2, $8            # the hidden squares to play
        beq   $2, $0, Row
        bne   $6, $0, Move
        addi  $6, $5, 12            # the first move is in the highest row

# Subtracting 1 turns the digits below the first square to F. Modulo 15, a number is the sum
# of its hex digits and an F is nothing, so the remainder counts the other columns.
Move:   addi  $2, $2, -1
        ori   $2, $2, 1360072977    # 51111111
        addi  $4, $0, 15
        div   $2, $4
        mfhi  $2                    # 12 - column
        sub   $2, $5, $2
        swi   568
        andi  $9, $4, 8
        bne   $9, $0, Tally         # the reply is -1, 8 or 9
        add   $4, $4, $4
Record: addi  $4, $4, -7            # the new digit, less the hidden one that it replaces
        sll   $2, $2, 2
        sllv  $4, $4, $2            # a shift is modulo 32, which leaves 4 * column
        lw    $9, Played($5)
        add   $9, $9, $4
        sw    $9, Played($5)
        bne   $7, $0, Find          # a guess is one move only

# Past row 0, the word of zeros has left $7 and $8 just right for a guess in any column.
Edge:   bne   $6, $0, Scan
        addi  $3, $0, -1
        addi  $5, $0, 76
        bne   $1, $0, Row           # a field without mines falls through, with 0 in $4

Tally:  andi  $4, $4, 1             # 1 for a mine and 0 for an 8, which are their digits too
        sub   $1, $1, $4
        bne   $1, $0, Record
        jr    $31
