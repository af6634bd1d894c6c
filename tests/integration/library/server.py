"""Serve HTTP from one cell and send requests from a later one: python -m tests.integration.library.server

It is not a pytest test because net/http takes minutes to compile into a cold cache.
"""

import sys

from gocell_compiler.workspace.workspace import Workspace

SERVER = """
listener, _ := net.Listen("tcp", "127.0.0.1:0")
var connections atomic.Int64
server := &http.Server{
	Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.FormValue("n"))
		json.NewEncoder(w).Encode(map[string]int{"square": n * n})
	}),
	ConnState: func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	},
}
go server.Serve(listener)
"""

CLIENTS = """
func requestSquare(client *http.Client, n int) bool {
	response, err := client.Get(fmt.Sprintf("http://%s/?n=%d", listener.Addr(), n))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body) == fmt.Sprintf("{\\"square\\":%d}\\n", n*n)
}

var correct atomic.Int64
var clients sync.WaitGroup
var before, after runtime.MemStats
runtime.ReadMemStats(&before)
for i := range 100 {
	clients.Go(func() {
		client := &http.Client{Transport: &http.Transport{}}
		for j := range 100 {
			if requestSquare(client, 100*i+j) {
				correct.Add(1)
			}
		}
	})
}
clients.Wait()
runtime.ReadMemStats(&after)
[]int64{correct.Load(), connections.Load(), int64(after.NumGC - before.NumGC)}
"""


def main():
    with Workspace() as workspace:
        for cell in (SERVER, CLIENTS):
            result = workspace.run_cell(cell)
            if result.error:
                return result.error.message
    correct, connections, collections = map(int, result.value.strip("[]").split())
    seconds = result.timings.seconds["run"]
    print(f"{correct} correct responses, {connections} connections, {collections} GCs, {seconds:.2f} s")
    return int((correct, connections) != (10_000, 100) or not collections)


if __name__ == "__main__":
    sys.exit(main())
