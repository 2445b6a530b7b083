package hot

import (
	"crypto"
	_ "crypto/md5" // each of these registers a hash that templates may name
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha3"
	_ "crypto/sha512"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	_ "golang.org/x/crypto/blake2b" // and so does each of these
	_ "golang.org/x/crypto/blake2s"
	_ "golang.org/x/crypto/ripemd160" //nolint:staticcheck // templates may name it
	"golang.org/x/text/encoding/charmap"
)

var digest = &function{
	name: "digest", usage: "[algorithm, text]",
	doc:   "Gives the hash of a text, in hexadecimal.",
	reads: everything, apply: applyDigest,
}

var hashes = map[string]crypto.Hash{
	"md5": crypto.MD5, "sha1": crypto.SHA1, "sha224": crypto.SHA224, "sha256": crypto.SHA256,
	"sha384": crypto.SHA384, "sha512": crypto.SHA512, "sha512_224": crypto.SHA512_224, "sha512_256": crypto.SHA512_256,
	"sha3_224": crypto.SHA3_224, "sha3_256": crypto.SHA3_256, "sha3_384": crypto.SHA3_384, "sha3_512": crypto.SHA3_512,
	"blake2b": crypto.BLAKE2b_512, "blake2s": crypto.BLAKE2s_256, "ripemd160": crypto.RIPEMD160,
}

func applyDigest(_ *evaluator, v any) (any, error) {
	args, _ := v.([]any)
	if len(args) != 2 || !is[string](args[0]) || !is[string](args[1]) {
		return nil, badArg("it needs two strings: an algorithm and a text")
	}
	algorithm, ok := hashes[strings.ToLower(Text(args[0]))]
	if !ok {
		return nil, badArg("the algorithm %s is not one of %s", args[0], prose(strings.Join(slices.Sorted(maps.Keys(hashes)), ", ")))
	}
	raw, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(Text(args[1])))
	if err != nil {
		return nil, badArg("the text has a character outside Latin-1")
	}
	h := algorithm.New()
	h.Write(raw)
	return hex.EncodeToString(h.Sum(nil)), nil
}
