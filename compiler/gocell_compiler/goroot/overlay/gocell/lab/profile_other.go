//go:build !gocell

package lab

func profile(func()) string { panic("only gocell's runtime can profile") }
