package bus

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/assent/assent/internal/keys"
)

// freshFor is how long a notice is believed, which bounds what replaying one can do.
const freshFor = time.Minute

// envelope is what is sealed.
type envelope struct {
	Notice
	SentAt time.Time `json:"sent_at"`
}

// sealer encrypts notices under keys of their own, with XChaCha20-Poly1305: there is a notice for
// each word, too many for AES-GCM's random nonces. A message is the nonce, then the ciphertext.
// It opens only under the subject that it was sealed for.
type sealer []cipher.AEAD

func newSealer(ring keys.Ring) (s sealer, err error) {
	for _, key := range ring {
		secret, err := hkdf.Expand(sha256.New, key.Payload, "assent bus", chacha20poly1305.KeySize)
		if err != nil {
			return nil, err
		}
		aead, err := chacha20poly1305.NewX(secret)
		if err != nil {
			return nil, err
		}
		s = append(s, aead)
	}
	return s, nil
}

func (s sealer) seal(subject string, content envelope) ([]byte, error) {
	plain, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	nonce := make([]byte, chacha20poly1305.NonceSizeX)
	rand.Read(nonce)
	return s[0].Seal(nonce, nonce, plain, []byte(subject)), nil
}

func (s sealer) open(subject string, message []byte) (Notice, error) {
	const nonceSize = chacha20poly1305.NonceSizeX
	if len(message) < nonceSize {
		return Notice{}, errors.New("the message is too short")
	}
	for _, aead := range s {
		plain, err := aead.Open(nil, message[:nonceSize], message[nonceSize:], []byte(subject))
		if err != nil {
			continue
		}
		var content envelope
		if err := json.Unmarshal(plain, &content); err != nil || time.Since(content.SentAt) > freshFor {
			return Notice{Missed: true}, err
		}
		return content.Notice, nil
	}
	return Notice{}, errors.New("none of this process's keys opens the message")
}
