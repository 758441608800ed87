package codec

import (
	_ "embed"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// dictionary holds the JSON that payloads have in common, since most are too short to compress
// by themselves. It is part of the stored format: not one byte of it may change.
//
//go:embed dictionary.txt
var dictionary []byte

const (
	dictionaryID = 1
	windowBytes  = 256 << 10
)

var compressor = sync.OnceValue(func() *zstd.Encoder {
	return configured(zstd.NewWriter(nil,
		zstd.WithEncoderDictRaw(dictionaryID, dictionary), zstd.WithWindowSize(windowBytes), zstd.WithEncoderCRC(false), zstd.WithLowerEncoderMem(true)))
})

var decompressor = sync.OnceValue(func() *zstd.Decoder {
	return configured(zstd.NewReader(nil, zstd.WithDecoderDictRaw(dictionaryID, dictionary)))
})

func configured[T any](coder T, err error) T {
	if err != nil {
		panic(err) // Only a bad option fails.
	}
	return coder
}
