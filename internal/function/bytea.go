package function

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"math/bits"

	"pghbase/internal/pgerr"
)

func init() {
	one := sig(tBytea)
	const md5Doc, md5OfA = "The MD5 digest, in hexadecimal.", "0cc175b9c0f1b6a831c399e269772661"
	register(stringsTitle, scalar("md5", sig(tText), tText, appendPure(appendMD5), md5Doc, "md5('a')", md5OfA))
	register(binaryStrings,
		scalar("length", one, tInt4, pure(byteCount), "Number of bytes.", `length('\x0102'::bytea)`, "2"),
		scalar("octet_length", one, tInt4, pure(byteCount), "Number of bytes.", `octet_length('\x0102'::bytea)`, "2"),
		scalar("bit_length", one, tInt4, unary(bitCount), "Number of bits.", `bit_length('\x0102'::bytea)`, "16"),
		scalar("bit_count", one, tInt8, pure(countOnes), "Number of bits that are set.", `bit_count('\x0103'::bytea)`, "3"),
		scalar("get_byte", sig(tBytea, tInt4), tInt4, binary(bitField{8}.get), "The byte at an index from 0.", `get_byte('\x01ff'::bytea, 1)`, "255"),
		scalar("get_bit", sig(tBytea, tInt8), tInt4, binary(bitField{1}.get), "The bit at an index from 0, a byte's lowest first.", `get_bit('\x0002'::bytea, 9)`, "1"),
		scalar("set_byte", sig(tBytea, tInt4, tInt4), tBytea, appendTernary(bitField{8}.set), "With one byte changed.", `set_byte('\x01ff'::bytea, 1, 16)`, `\x0110`),
		scalar("set_bit", sig(tBytea, tInt8, tInt4), tBytea, appendTernary(bitField{1}.set), "With one bit changed.", `set_bit('\x0002'::bytea, 0, 1)`, `\x0102`),
		scalar("md5", one, tText, appendPure(appendMD5), md5Doc, "md5('a'::bytea)", md5OfA),
		digest(224, sha256.New224, `\xabd37534`),
		digest(256, sha256.New, `\xca978112`),
		digest(384, sha512.New384, `\x54a59b9f`),
		digest(512, sha512.New, `\x1f40fc92`),
	)
}

func appendMD5(dst, s []byte) []byte {
	sum := md5.Sum(s)
	return hex.AppendEncode(dst, sum[:])
}

func digest(size int, start func() hash.Hash, want string) *Func {
	kernel := perCall(func(*Call) kernelMaker {
		h := start()
		return appendPure(func(dst, s []byte) []byte {
			h.Reset()
			h.Write(s)
			return h.Sum(dst)
		})
	})
	name := fmt.Sprint("sha", size)
	return scalar(name, sig(tBytea), tBytea, kernel, fmt.Sprintf("The SHA-%d digest.", size), "substr("+name+"('a'), 1, 4)", want)
}

func countOnes(s []byte) (n int64) {
	for _, b := range s {
		n += int64(bits.OnesCount8(b))
	}
	return n
}

// bitField reads and writes the bytes or the bits of a string.
type bitField struct{ width int64 }

func (f bitField) mask() byte { return byte(1<<f.width - 1) }

func (f bitField) get(s []byte, index int64) (int64, error) {
	if count := 8 * byteCount(s) / f.width; index < 0 || index >= count {
		return 0, pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", index, count-1)
	}
	bit := index * f.width
	return int64(s[bit/8] >> (bit % 8) & f.mask()), nil
}

func (f bitField) set(dst, s []byte, index, value int64) ([]byte, error) {
	old, err := f.get(s, index)
	if err != nil {
		return nil, err
	}
	if f.width == 1 && value&^1 != 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	dst = append(dst, s...)
	bit := index * f.width
	dst[bit/8] ^= byte(old^value) << (bit % 8)
	return dst, nil
}
