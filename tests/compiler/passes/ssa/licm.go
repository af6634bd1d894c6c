// passes: mem2reg cfg licm
package main

func divisionStays(n, a, b int) (total int) {
	for range n {
		total += a*b + a/b
	}
	return
}
