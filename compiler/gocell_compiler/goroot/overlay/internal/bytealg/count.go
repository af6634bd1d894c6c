package bytealg

func Count(b []byte, c byte) int { return CountString(viewAsString(b), c) }

// CountString counts in blocks whose total fits a byte, so that a vector holds a counter for each of its bytes.
func CountString(s string, c byte) (count int) {
	for len(s) > 0 {
		block := s[:min(len(s), 128)]
		var found uint8
		for i := range len(block) {
			if block[i] == c {
				found++
			}
		}
		count += int(found)
		s = s[len(block):]
	}
	return count
}
