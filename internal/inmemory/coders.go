package inmemory

import (
	"github.com/assent/assent/internal/codec"
	"github.com/assent/assent/internal/keys"
)

// The codec's compressor and decompressor serve the whole process, and make channels at their first
// use. Were that inside a synctest bubble, no other test could use them.
func init() {
	if err := useCoders(); err != nil {
		panic(err)
	}
}

func useCoders() error {
	ring, err := keys.Parse([]string{keys.NewSecret()})
	if err != nil {
		return err
	}
	sealer, err := codec.New(ring)
	if err != nil {
		return err
	}
	sealed, err := sealer.DataConverter().ToPayload("")
	if err != nil {
		return err
	}
	return sealer.DataConverter().FromPayload(sealed, new(string))
}
