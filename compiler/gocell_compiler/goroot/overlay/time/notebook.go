package time

func getStartTime() int64

// A notebook and its whole programs exchange times, so their monotonic readings have one origin.
var startNano = getStartTime()
