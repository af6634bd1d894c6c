package json

// forgetTypes is called when a cell has changed the methods of a type.
func forgetTypes() {
	encoderCache.Clear()
	fieldCache.Clear()
}
