"""Times one setting against itself, ten times. Fails if bench reports a difference more than once."""

import sys

from tests.support.jupyter import Kernel

CELL = """func collatz(n int) (steps int) {
	for ; n != 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return
}"""

if __name__ == "__main__":
    with Kernel() as kernel:
        kernel.run_checked(CELL)
        tables = [
            kernel.run_checked("%go bench collatz(27) --vs -O3").displays[-1]["text/plain"] for _ in range(10)
        ]
    alike = sum("no difference" in table for table in tables)
    print(*tables, f"no difference in {alike} of 10 runs", sep="\n")
    sys.exit(alike < 9)
