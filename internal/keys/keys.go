// Package keys derives the keys that encrypt history, and sign confirmations, API tokens and exports.
package keys

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const secretBytes = 32

// ErrUnknown is wrapped by the error for a key that is not in the ring.
var ErrUnknown = errors.New("key is missing")

// Key is what one secret yields. Each use has a key of its own.
type Key struct {
	// ID is public: eight hex digits.
	ID                                           string
	Payload, Confirmation, Access, Index, Export []byte
}

// HashTag returns what Temporal's index holds for a business key: ten hex digits. Letter case and
// outer spaces do not count.
func (k Key) HashTag(name, value string) string {
	mac := hmac.New(sha256.New, k.Index)
	fmt.Fprintf(mac, "%q%q", strings.ToLower(strings.TrimSpace(name)), strings.ToLower(strings.TrimSpace(value)))
	return hex.EncodeToString(mac.Sum(nil)[:5])
}

// Ring holds the key in use, first, and older ones that can still be read.
type Ring []Key

// NewSecret returns a random secret in the form that Parse takes.
func NewSecret() string {
	secret := make([]byte, secretBytes)
	rand.Read(secret)
	return base64.StdEncoding.EncodeToString(secret)
}

// Parse derives a ring from secrets of 32 bytes in base64.
func Parse(secrets []string) (Ring, error) {
	const advice = "make one with `openssl rand -base64 32`"
	if len(secrets) == 0 {
		return nil, errors.New("no key is set, and conversations are always encrypted: " + advice + ", and give it to every client and worker")
	}
	ring := make(Ring, len(secrets))
	for i, text := range secrets {
		secret, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
		if err != nil || len(secret) != secretBytes {
			return nil, fmt.Errorf("key %d is not %d bytes in base64: restore it, or %s", i+1, secretBytes, advice)
		}
		ring[i] = Key{
			ID:      hex.EncodeToString(derive(secret, "id")[:4]),
			Payload: derive(secret, "payload"), Confirmation: derive(secret, "confirmation"), Access: derive(secret, "access"),
			Index: derive(secret, "index"), Export: derive(secret, "export"),
		}
	}
	return ring, nil
}

func derive(secret []byte, use string) []byte {
	key, err := hkdf.Key(sha256.New, secret, nil, "assent "+use, secretBytes)
	if err != nil {
		panic(err) // Only a length out of range fails.
	}
	return key
}

// Index returns the position of the key with that id.
func (r Ring) Index(id string) (int, error) {
	i := slices.IndexFunc(r, func(key Key) bool { return key.ID == id })
	if i < 0 {
		return 0, fmt.Errorf("%w: the conversation uses key %q; add that key to this process's keys", ErrUnknown, id)
	}
	return i, nil
}
