package runtime

// The registers of the calling convention on arm64.

const GOARCH string = "arm64"

// The number of registers for each purpose.
const (
	integerArgumentCount = 8
	floatArgumentCount   = 8
	integerResultCount   = 3
	floatResultCount     = 2
)
