// Package codec compresses and encrypts everything that assent gives to Temporal.
package codec

import (
	"crypto/aes"
	"crypto/cipher"
	"errors"
	"fmt"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/internal/keys"
)

// A sealed payload has this encoding, and as its data the key's id in eight hex digits, then
// the AES-256-GCM nonce and ciphertext of the compressed original.
const (
	encoding    = "assent/1"
	keyIDLength = 8
)

// Codec is a converter.PayloadCodec. It refuses payloads that it did not seal, so access to
// Temporal is not enough to speak in a conversation.
type Codec struct {
	ring    keys.Ring
	ciphers []cipher.AEAD
}

// New returns a codec that seals with the ring's first key and opens with any.
func New(ring keys.Ring) (*Codec, error) {
	codec := &Codec{ring: ring}
	for _, key := range ring {
		block, err := aes.NewCipher(key.Payload)
		if err != nil {
			return nil, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return nil, err
		}
		codec.ciphers = append(codec.ciphers, aead)
	}
	return codec, nil
}

// Encode seals the payloads.
func (c *Codec) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return each(payloads, c.seal)
}

// Decode opens the payloads. The error wraps keys.ErrUnknown if a key is missing.
func (c *Codec) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return each(payloads, c.open)
}

func each(payloads []*commonpb.Payload, convert func(*commonpb.Payload) (*commonpb.Payload, error)) ([]*commonpb.Payload, error) {
	converted := make([]*commonpb.Payload, len(payloads))
	for i, payload := range payloads {
		var err error
		if converted[i], err = convert(payload); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

func (c *Codec) seal(payload *commonpb.Payload) (*commonpb.Payload, error) {
	plain, err := proto.Marshal(payload)
	if err != nil {
		return nil, err
	}
	return &commonpb.Payload{
		Metadata: map[string][]byte{converter.MetadataEncoding: []byte(encoding)},
		Data:     c.ciphers[0].Seal([]byte(c.ring[0].ID), nil, compressor().EncodeAll(plain, nil), nil),
	}, nil
}

func (c *Codec) open(payload *commonpb.Payload) (*commonpb.Payload, error) {
	data := payload.GetData()
	if string(payload.GetMetadata()[converter.MetadataEncoding]) != encoding || len(data) < keyIDLength {
		return nil, errors.New("the payload was not encrypted by assent")
	}
	i, err := c.ring.Index(string(data[:keyIDLength]))
	if err != nil {
		return nil, err
	}
	compressed, err := c.ciphers[i].Open(nil, nil, data[keyIDLength:], nil)
	if err != nil {
		return nil, fmt.Errorf("the payload is damaged or was altered: %w", err)
	}
	plain, err := decompressor().DecodeAll(compressed, nil)
	if err != nil {
		return nil, err
	}
	opened := &commonpb.Payload{}
	return opened, proto.Unmarshal(plain, opened)
}
