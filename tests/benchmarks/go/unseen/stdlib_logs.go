// Exercises text processing: writes a log, then scans, matches, parses and sorts its lines.
package main

import (
	"bufio"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
)

type rng uint64

func (r *rng) next() uint64 {
	*r = *r*6364136223846793005 + 1442695040888963407
	return uint64(*r >> 33)
}

func (r *rng) intn(n int) int { return int(r.next() % uint64(n)) }

type Request struct {
	path           string
	status, millis int
}

func main() {
	r := rng(12)
	var log strings.Builder
	for range 100000 {
		fmt.Fprintf(&log, "10.0.%d.%d GET /api/item/%d %d %dms\n", r.intn(256), r.intn(256), r.intn(5000), 200+r.intn(4)*100, r.intn(900))
	}
	pattern := regexp.MustCompile(`GET (/\S+) (\d{3})`)
	var requests []Request
	for lines := bufio.NewScanner(strings.NewReader(log.String())); lines.Scan(); {
		match := pattern.FindStringSubmatch(lines.Text())
		fields := strings.Split(lines.Text(), " ")
		status, _ := strconv.Atoi(match[2])
		millis, _ := strconv.Atoi(strings.TrimSuffix(fields[len(fields)-1], "ms"))
		requests = append(requests, Request{match[1], status, millis})
	}
	sort.Slice(requests, func(i, j int) bool {
		a, b := requests[i], requests[j]
		return a.path < b.path || a.path == b.path && a.millis > b.millis
	})
	fmt.Println(len(requests), requests[0], requests[len(requests)/2])
}
