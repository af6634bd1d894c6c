package main

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha3"
	"crypto/sha512"
	"fmt"
	"hash/crc32"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	printDigest("md5", func(n int) any { return md5.Sum(makeRandomBytes(n)) })
	printDigest("sha1", func(n int) any { return sha1.Sum(makeRandomBytes(n)) })
	printDigest("sha256", func(n int) any { return sha256.Sum256(makeRandomBytes(n)) })
	printDigest("sha512", func(n int) any { return sha512.Sum512(makeRandomBytes(n)) })
	printDigest("sha3", func(n int) any { return sha3.Sum256(makeRandomBytes(n)) })
	printDigest("crc32", func(n int) any {
		return []uint32{crc32.ChecksumIEEE(makeRandomBytes(n)), crc32.Checksum(makeRandomBytes(n), crc32.MakeTable(crc32.Castagnoli))}
	})
	printDigest("aes", func(n int) any {
		block := must(aes.NewCipher(makeRandomBytes(16 + n%3*8)))
		stream, decrypted := makeRandomBytes(n), makeRandomBytes(16)
		cipher.NewCTR(block, makeRandomBytes(16)).XORKeyStream(stream, stream)
		block.Decrypt(decrypted, decrypted)
		gcm, nonce := must(cipher.NewGCM(block)), makeRandomBytes(12)
		sealed := gcm.Seal(nil, nonce, makeRandomBytes(n), stream)
		return []any{decrypted, sealed, must(gcm.Open(nil, nonce, sealed, stream))}
	})
	for _, curve := range []ecdh.Curve{ecdh.P256(), ecdh.X25519()} {
		a, b := must(curve.NewPrivateKey(makeRandomBytes(32))), must(curve.NewPrivateKey(makeRandomBytes(32)))
		fmt.Printf("%x\n", must(a.ECDH(b.PublicKey())))
	}
}
