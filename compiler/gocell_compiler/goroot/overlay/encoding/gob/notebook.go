package gob

// clearTypeCaches is run by the host when a cell has changed the methods of a type.
func clearTypeCaches() {
	userTypeCache.Clear()
}
