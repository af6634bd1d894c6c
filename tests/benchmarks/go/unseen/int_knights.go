// Exercises backtracking on a small board: counts the knight's tours from each square of a row.
package main

import "fmt"

const rows, columns = 5, 5

var (
	visited [rows][columns]bool
	moves   = [8][2]int{{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}
)

func tours(row, column, length int) int {
	if length == rows*columns {
		return 1
	}
	visited[row][column] = true
	count := 0
	for _, move := range moves {
		r, c := row+move[0], column+move[1]
		if r >= 0 && r < rows && c >= 0 && c < columns && !visited[r][c] {
			count += tours(r, c, length+1)
		}
	}
	visited[row][column] = false
	return count
}

func main() {
	for column := range 3 {
		fmt.Println(column, tours(0, column, 1))
	}
}
