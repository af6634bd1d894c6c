//go:build gocell

package lab

import _ "unsafe" // for go:linkname

//go:linkname profile runtime.profileCall
func profile(run func()) string
