package elliptic

// A key that a whole program made may be used in a notebook that has asked for no curve.
func init() { initonce.Do(initAll) }
