package flate

// A reader that a whole program made may be used in a notebook that has made none.
func init() { fixedHuffmanDecoderInit() }
