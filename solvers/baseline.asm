# A plain solver for P1-2, written to be read rather than to win.
#
# It sweeps over the field. At each revealed count it tallies the neighbours:
#   count == mines known around it            -> the hidden neighbours are safe: open them
#   count == mines known + hidden neighbours  -> they are all mines: flag them
# A count that has no hidden neighbour left is retired, so later sweeps skip it.
# Only after a whole sweep without a move is a guess necessary.
#
# Board holds a byte a square, in rows of 9 with a spare row above and below. The spare
# cells stay "retired", so a square at an edge needs no special case. Square (row, column)
# is cell 10 + 9 * row + column, and its neighbours are at -10 -9 -8 -1 +1 +8 +9 +10.
#
# A cell is  0..8 a count   9 a mine   10 hidden   11 retired or spare.
#
# $1  mines not yet found          $2 $3 $4  square, command and reply of swi 568
# $5  cell under the sweep         $6  its count, less the mines known around it
# $7  a neighbour's cell           $8  scratch
# $9 $10 $11  the constants 9, 10 and 11
# $12 hidden neighbours            $13 moves made in this sweep
# $14 position in Steps            $15 the return address

.data
Board:  .alloc 23
Steps:  .word -10, -9, -8, -1, 1, 8, 9, 10

.text
Start:  add   $15, $31, $0          # jal will overwrite $31
        swi   567                   # bury the mines; $1 = how many
        addi  $9, $0, 9
        addi  $10, $0, 10
        addi  $11, $0, 11
        addi  $13, $0, 0

        lui   $8, 0x0B0B            # four spare cells in one word
        ori   $8, $8, 0x0B0B
        addi  $5, $0, 92
Blank:  addi  $5, $5, -4
        sw    $8, Board($5)
        bne   $5, $0, Blank

        addi  $2, $0, 64            # then hide the 64 real squares
Hide:   addi  $2, $2, -1
        srl   $7, $2, 3
        add   $7, $7, $2
        addi  $7, $7, 10            # cell = square + row + 10
        sb    $10, Board($7)
        bne   $2, $0, Hide

Guess:  addi  $7, $0, 9             # find the first hidden cell
Seek:   addi  $7, $7, 1
        lbu   $8, Board($7)
        bne   $8, $10, Seek
        addi  $3, $0, -1
        jal   Move

Sweep:  addi  $13, $0, 0
        addi  $5, $0, 10
Look:   lbu   $6, Board($5)
        slt   $8, $6, $9
        beq   $8, $0, Next          # not a live count

        addi  $12, $0, 0
        addi  $14, $0, 32
Tally:  addi  $14, $14, -4
        lw    $7, Steps($14)
        add   $7, $7, $5
        lbu   $8, Board($7)
        bne   $8, $9, Clear
        addi  $6, $6, -1            # a known mine
Clear:  bne   $8, $10, Other
        addi  $12, $12, 1           # a hidden neighbour
Other:  bne   $14, $0, Tally

        beq   $12, $0, Retire
        addi  $3, $0, 0             # no mine is missing: open
        beq   $6, $0, Settle
        bne   $6, $12, Next         # this count settles nothing yet
        addi  $3, $0, 1             # every hidden neighbour is a mine: flag
Settle: addi  $14, $0, 32
Each:   addi  $14, $14, -4
        lw    $7, Steps($14)
        add   $7, $7, $5
        lbu   $8, Board($7)
        bne   $8, $10, Skip
        jal   Move
Skip:   bne   $14, $0, Each
Retire: sb    $11, Board($5)

Next:   addi  $5, $5, 1
        slti  $8, $5, 81
        bne   $8, $0, Look
        bne   $13, $0, Sweep        # a move may have made another possible
        j     Guess

# Applies command $3 to cell $7 and records the reply. Ends the program at the last mine.
Move:   addi  $2, $7, -10
        div   $2, $9
        mflo  $8
        sub   $2, $2, $8            # square = cell - 10 - row
        swi   568
        addi  $13, $13, 1
        slt   $8, $4, $0
        beq   $8, $0, Record
        addi  $4, $0, 9             # a guess met a mine: note it as a flag would be
Record: sb    $4, Board($7)
        bne   $4, $9, Back
        addi  $1, $1, -1
        beq   $1, $0, Done
Back:   jr    $31
Done:   jr    $15
