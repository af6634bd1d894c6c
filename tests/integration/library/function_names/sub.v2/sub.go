package sub

import "runtime"

func Where() (string, string) {
	pc, f, _, _ := runtime.Caller(0)
	return runtime.FuncForPC(pc).Name(), f
}
func Gen[T any]() (string, string) {
	pc, f, _, _ := runtime.Caller(0)
	return runtime.FuncForPC(pc).Name(), f
}

var F = func() {}
