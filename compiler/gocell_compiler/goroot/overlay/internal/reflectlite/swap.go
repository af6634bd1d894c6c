package reflectlite

import "unsafe"

// Swapper, which sort.Slice uses, exchanges elements of several words in registers.
//
//gocell:original swapperOfAnySize
func Swapper(slice any) func(i, j int) {
	v := ValueOf(slice)
	if v.Kind() != Slice || v.Len() < 2 {
		return swapperOfAnySize(slice)
	}
	elem := v.typ().Elem()
	if elem.Align() != 8 || elem.Size() <= 8 || elem.Kind() == String {
		return swapperOfAnySize(slice)
	}
	start, length, size := *(*unsafe.Pointer)(v.ptr), uint(v.Len()), int(elem.Size())
	return func(i, j int) {
		if uint(i) >= length || uint(j) >= length {
			panic("reflect: slice index out of range")
		}
		a, b := unsafe.Add(start, i*size), unsafe.Add(start, j*size)
		for offset := 0; offset < size; offset += 8 {
			x, y := (*uintptr)(unsafe.Add(a, offset)), (*uintptr)(unsafe.Add(b, offset))
			*x, *y = *y, *x
		}
	}
}
