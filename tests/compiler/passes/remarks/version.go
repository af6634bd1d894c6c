// passes: mem2reg simplify cfg cse dce version
// remarks: version
package main

func rows(a, b [][]float64, i, n int) {
	for j := 0; j < n; j++ { // tests 4 checks once, before the loop
		a[i][j] += b[i][j]
	}
}

func backwards(a, b []byte, n int) {
	for i := 1; i <= n; i++ { // tests 2 checks once, before the loop
		a[n-i] = b[2*i]
	}
}

func sometimes(a []int, n int) {
	for i := 0; i < n; i++ {
		if i > 0 {
			a[i-1]++
		}
	}
}

func storesAtCheckedIndex(rows [][]int, n int) {
	for i := 0; i < n; i++ { // tests 2 checks once, before the loop
		rows[rows[0][i]] = nil
	}
}

func storesThroughPointer(rows [][]int, targets []*int, n int) {
	for i := 0; i < n; i++ {
		*targets[rows[0][i]] = 0
	}
}

func leavesEarly(a []int, n int) {
	for i := 0; i < n; i++ {
		if a[i] == 0 {
			break
		}
	}
}
