package googlecalendar

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/oauth2"

	"github.com/assent/assent/internal/remote"
)

// Grant is a user's lasting permission to use their calendar, from [Login] or [LoadGrant].
// Printing one shows no secret.
type Grant struct{ record *grantRecord }

// grantRecord is a grant as it is saved.
type grantRecord struct {
	Account      string `json:"account"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	TokenURL     string `json:"token_uri"`
	RefreshToken string `json:"refresh_token"`
}

// Account returns the e-mail address of the account that gave the grant, for [Config.Account].
func (g Grant) Account() string { return g.record.Account }

// String names the account.
func (g Grant) String() string { return "Google grant for " + g.Account() }

// TokenSource returns access tokens, each kept until it expires. The client may be nil.
func (g Grant) TokenSource(client *http.Client) oauth2.TokenSource {
	config := oauth2.Config{
		ClientID:     g.record.ClientID,
		ClientSecret: g.record.ClientSecret,
		Endpoint:     oauth2.Endpoint{TokenURL: g.record.TokenURL, AuthStyle: oauth2.AuthStyleInParams},
	}
	return config.TokenSource(withClient(context.Background(), client), &oauth2.Token{RefreshToken: g.record.RefreshToken})
}

func withClient(ctx context.Context, client *http.Client) context.Context {
	return context.WithValue(ctx, oauth2.HTTPClient, remote.Client(client))
}

// Save writes the grant to a file that only its owner can read, and makes the folder if need be.
// An earlier file is replaced whole or not at all.
func (g Grant) Save(path string) error {
	if err := g.save(path); err != nil {
		return fmt.Errorf("save the Google grant; check that its folder can be written to: %w", err)
	}
	return nil
}

func (g Grant) save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".grant-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	if err := errors.Join(json.NewEncoder(draft).Encode(g.record), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// LoadGrant reads what [Grant.Save] wrote. A missing or damaged file gives [ErrSignIn], and one
// that other users can read or change is refused.
func LoadGrant(path string) (Grant, error) {
	var record grantRecord
	mode, err := readJSONFile(path, &record)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Grant{}, fmt.Errorf("there is no grant at %s: %w", path, ErrSignIn)
	case errors.Is(err, errNotJSON) || err == nil && !record.usable():
		return Grant{}, fmt.Errorf("the grant at %s is damaged: %w", path, ErrSignIn)
	case err != nil:
		return Grant{}, fmt.Errorf("read the Google grant; check its permissions: %w", err)
	case mode&0o077 != 0 && runtime.GOOS != "windows":
		return Grant{}, fmt.Errorf("other users have access to the Google grant; run `chmod 600 %s`", path)
	}
	return Grant{&record}, nil
}

func (r grantRecord) usable() bool {
	_, err := remote.ParseURL(r.TokenURL)
	return err == nil && r.Account != "" && r.ClientID != "" && r.RefreshToken != ""
}
