package math

// The portable forms give the same results as the assembly, and can be inlined.
const (
	haveArchMax   = false
	haveArchMin   = false
	haveArchHypot = false
)
