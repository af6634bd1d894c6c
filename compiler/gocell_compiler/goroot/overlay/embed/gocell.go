package embed

import (
	"internal/abi"
	"unsafe"
)

// Embedded is the initializer that gocell gives a //go:embed variable. Names and contents alternate.
// The type checker has verified that T is FS, or a string or byte slice type with one file.
func Embedded[T any](listing ...string) (value T) {
	switch p := unsafe.Pointer(&value); abi.TypeFor[T]().Kind() {
	case abi.String:
		*(*string)(p) = getSingleFile(listing)
	case abi.Slice:
		*(*[]byte)(p) = []byte(getSingleFile(listing))
	default:
		var files []file
		for ; len(listing) > 0; listing = listing[2:] {
			files = append(files, file{name: listing[0], data: listing[1]})
		}
		*(*FS)(p) = FS{&files}
	}
	return value
}

// getSingleFile returns the contents of the one file in listing, and skips its parent directories.
func getSingleFile(listing []string) (contents string) {
	for ; len(listing) > 0; listing = listing[2:] {
		if _, _, isDirectory := split(listing[0]); !isDirectory {
			contents = listing[1]
		}
	}
	return contents
}
