// Exercises hashing and encoding: Merkle trees of records, a proof of work, and a Bloom filter.
package main

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"hash/fnv"
)

func root(hashes [][32]byte) [32]byte {
	for len(hashes) > 1 {
		var parents [][32]byte
		for i := 0; i < len(hashes); i += 2 {
			parents = append(parents, sha256.Sum256(append(hashes[i][:], hashes[i+1][:]...)))
		}
		hashes = parents
	}
	return hashes[0]
}

func main() {
	filter := make([]bool, 1<<20)
	for block := range 40 {
		var leaves [][32]byte
		for i := range 4096 {
			record := fmt.Appendf(nil, "block %d, payment %d", block, i)
			leaves = append(leaves, sha256.Sum256(record))
			h := fnv.New32a()
			h.Write(record)
			filter[h.Sum32()%uint32(len(filter))] = true
			filter[crc32.ChecksumIEEE(record)%uint32(len(filter))] = true
		}
		header := root(leaves)
		for nonce := uint64(0); ; nonce++ {
			if sum := sha256.Sum256(binary.BigEndian.AppendUint64(header[:], nonce)); sum[0] == 0 && sum[1] < 4 {
				if block%10 == 0 {
					fmt.Println(nonce, hex.EncodeToString(sum[:8]))
				}
				break
			}
		}
	}
	set := 0
	for _, bit := range filter {
		if bit {
			set++
		}
	}
	fmt.Println(set)
}
