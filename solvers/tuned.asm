# A solver for P1-2 that thinks about eight squares at once.
#
# A row of the field is one word, and a square is one hex digit of it (column 0 is the lowest):
#
#     0111  hidden        0001  a mine        nnn0  safe, and shows the count nnn
#
# So bit 0 says "not known to be safe", and bits 0 and 1 together say "hidden". Mask either
# fact out of three rows, add the rows, then add each digit to its two neighbours: every digit
# now holds a total for the 3x3 block around its square. For a square that shows a count,
#
#     safe squares still hidden around it = not known to be safe - count
#     mines still hidden around it        = hidden - safe squares still hidden
#
# If exactly one of the two is zero, the square is a WITNESS: its hidden neighbours are all mines
# or all safe. A count of 8 is kept as 0, which does no harm, as the first line is worked modulo 8.
#
# The scan runs down from row 7 to row 0. At a row with witnesses it plays all their neighbours,
# then resumes just above the highest row that changed. A scan that gets past row 0 has proved a
# guess necessary. The guess is the first hidden square from row 7 down, so the rows above it are
# finished, those far below are untouched, and few rows need a second look.
#
# No value ever leaves the signed 32-bit range. Column 7 holds the sign, so its digit is stored
# 8 too low, and it has a digit of its own in some constants. MiSaSiM cuts hex to 16 bits but
# keeps a decimal operand of andi, ori, xori and addiu whole: the comments give the hex.
#
# Scanning                                    Playing
# $1  mines not yet found                     $1  mines not yet found
# $2  not known to be safe                    $2 $3 $4  square, command and reply of swi 568
# $3  hidden                                  $5  8 * row + 12, for the row being played
# $4 $9  scratch                              $6  where the scan resumes; 0 until the first move
# $6  8 * row + 8                             $7  the $5 to stop at; 0 for a guess
# $7  the row                                 $8  the columns to play
# $8  its safe squares, then its witnesses    $9  the row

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
        beq   $1, $0, Done
        addi  $6, $0, 8             # scan from past row 0, which leads to the first guess

Scan:   addi  $6, $6, -8
        lw    $7, Here($6)
        andi  $2, $7, 286331153     # 11111111
        xori  $8, $2, 286331153
        beq   $7, $0, Edge          # no real row is 0: that would take a 4 beside a 0 at the side
        beq   $8, $0, Scan          # the row shows no count

        sra   $7, $7, 1             # the counts, with each square's bit 1 moved to bit 0
        and   $3, $7, $2
        lw    $4, Above($6)         # add the row above
        andi  $9, $4, 286331153
        add   $2, $2, $9
        sra   $4, $4, 1
        and   $4, $4, $9
        add   $3, $3, $4
        lw    $4, Below($6)         # and the row below
        andi  $9, $4, 286331153
        add   $2, $2, $9
        sra   $4, $4, 1
        and   $4, $4, $9
        add   $3, $3, $4

        andi  $4, $2, 268435455     # 0FFFFFFF: add the columns on either side
        sll   $4, $4, 4
        add   $4, $4, $2
        sra   $2, $2, 4
        add   $2, $2, $4
        andi  $4, $3, 268435455
        sll   $4, $4, 4
        add   $4, $4, $3
        sra   $3, $3, 4
        add   $3, $3, $4

# The digits of mines and hidden squares turn to rubbish here, but they carry or borrow only
# into a neighbour of their own kind. Adding 7 to a digit sets its bit 3 unless it was zero.
        ori   $2, $2, -2004318072   # 88888888: something to borrow from
        sub   $2, $2, $7
        andi  $2, $2, 2004318071    # 77777777: safe squares still hidden
        sub   $3, $3, $2            # mines still hidden
        addiu $2, $2, -1216907401   # B7777777
        addiu $3, $3, 930576247     # 37777777
        xor   $3, $3, $2
        sra   $3, $3, 3
        and   $8, $8, $3            # the witnesses
        beq   $8, $0, Scan

        sra   $2, $2, 3
        xori  $2, $2, 17895697      # 01111111: no safe square is left (a sign reads the other way)
        and   $3, $2, $8
        beq   $3, $0, Spread        # no witness to mines, so the command is 0: open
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
        addi  $6, $5, 12            # the first move is the highest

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
        beq   $9, $0, Count
        andi  $4, $4, 1             # the replies -1 and 9 give a mine's digit, and 8 gives 0
        sub   $1, $1, $4
        bne   $1, $0, Record
Done:   jr    $31
Count:  add   $4, $4, $4
Record: addi  $4, $4, -7            # the new digit, less the hidden one that it replaces
        sll   $2, $2, 2
        sllv  $4, $4, $2            # a shift is modulo 32, which leaves 4 * column
        lw    $9, Played($5)
        add   $9, $9, $4
        sw    $9, Played($5)
        bne   $7, $0, Find          # a guess is one move only

Edge:   bne   $6, $0, Scan          # unless the scan is past row 0, where the word of zeros has
        addi  $3, $0, -1            # left $7 and $8 just right for a guess in any column
        addi  $5, $0, 76
        j     Row
