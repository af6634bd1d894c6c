package runtime

// The registers of the calling convention on amd64.

const GOARCH string = "amd64"

// The number of registers for each purpose.
const (
	integerArgumentCount = 6
	floatArgumentCount   = 8
	integerResultCount   = 3
	floatResultCount     = 2
)
