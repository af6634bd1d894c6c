package xml

// clearTypeCaches is run by the host when a cell has changed the methods of a type.
func clearTypeCaches() {
	tinfoMap.Clear()
}
