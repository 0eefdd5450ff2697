# Store in Longest the most days in a row on which no rain fell.
# The grader changes Days and Rain, and Rain may get longer. Keep the three labels.

.data
Days:    .word 8
Rain:    .word 4, 0, 0, 0, 2, 0, 1, 7
Longest: .alloc 1

.text
Dry:    addi  $2, $0, -1        # replace this with your program
        sw    $2, Longest($0)
        jr    $31
