// Package webhook posts a conversation's notifications to a URL, signed as the Standard Webhooks
// specification describes, so that its libraries can verify them.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/remote"
	"github.com/assent/assent/schemas"
)

const (
	minSecretBytes = 24
	timeout        = 15 * time.Second
)

type endpoint struct {
	url    string
	secret []byte
	client *http.Client
}

// New returns a listener that posts to the URL, which must be https unless it is on this machine.
// The secret is at least 24 random bytes in base64, with or without the prefix "whsec_".
func New(address, secret string) (agent.Listener, error) {
	// Only the host is ever shown, so the path and the query may hold a secret.
	base, query, _ := strings.Cut(strings.TrimSpace(address), "?")
	target, err := remote.ParseURL(base)
	if err != nil {
		return agent.Listener{}, fmt.Errorf("the webhook's URL cannot be used: %w", err)
	}
	target.RawQuery = query
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minSecretBytes {
		return agent.Listener{}, fmt.Errorf("a webhook needs a secret of at least %d bytes in base64: make one with `openssl rand -base64 32`", minSecretBytes)
	}
	e := endpoint{url: target.String(), secret: key, client: remote.Client(&http.Client{Timeout: timeout})}
	return agent.Listener{Name: "webhook " + target.Host + " " + schemas.Digest(e.url)[:8], Notify: e.post}, nil
}

func (e endpoint) post(ctx context.Context, notification schemas.Notification) error {
	body, err := json.Marshal(notification)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	now := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, e.secret)
	mac.Write(fmt.Appendf(nil, "%s.%s.%s", notification.ID, now, body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", notification.ID)
	request.Header.Set("Webhook-Timestamp", now)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := e.client.Do(request)
	if err != nil {
		return fmt.Errorf("post to %s: %w", request.URL.Host, errors.Unwrap(err)) // The outer error quotes the URL.
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("%s answered %d", request.URL.Host, response.StatusCode)
	}
	return nil
}
