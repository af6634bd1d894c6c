package cpu

// The library's assembly chooses its instructions by these features, which the runtime does not look up.
func init() { Initialize("") }
