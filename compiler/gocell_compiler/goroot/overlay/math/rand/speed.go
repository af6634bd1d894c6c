package rand

// Int63 devirtualizes the default source, so that its code can be inlined.
//
//gocell:inline
func (r *Rand) Int63() int64 {
	if source, ok := r.src.(*rngSource); ok {
		return source.Int63()
	}
	return r.src.Int63()
}

// Int31n returns the library's numbers with one division instead of two, or none if n is a constant.
//
//gocell:inline
func (r *Rand) Int31n(n int32) int32 {
	if n <= 0 {
		panic("invalid argument to Int31n")
	}
	for {
		v := uint32(r.Int63() >> 32)
		rest := v % uint32(n)
		if v-rest <= 1<<31-uint32(n) { // the last, incomplete run of n values would favour small results
			return int32(rest)
		}
	}
}
