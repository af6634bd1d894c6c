// passes: mem2reg simplify cfg cse dce chases
// remarks: chases
package main

func leastIndex(a []int) (least int) {
	for i := range a {
		if a[i] < a[least] { // stays a branch, since a load depends on it
			least = i
		}
	}
	return least
}

func leastValue(a []int) (least int) {
	for _, x := range a {
		if x < least {
			least = x
		}
	}
	return least
}

func search(a []int, x int) int {
	low, high := 0, len(a)
	for low < high {
		if middle := (low + high) / 2; a[middle] < x {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}
