#!/usr/bin/awk -f
# Passes a dump of queens.pli through, and draws the boards that its membranes hold, side by side.
/queen\{/ {
  size = split($0, queens, /queen\{/) - 1
  for (i = 2; i <= size + 1; i++) {
    split(queens[i], square, /[,}]/)
    for (column = 1; column <= size; column++) rows[square[1]] = rows[square[1]] (column == square[2] ? "Q " : ". ")
    rows[square[1]] = rows[square[1]] " "
  }
  next
}
{ print }
END { for (row = 1; row <= size; row++) print rows[row] }
