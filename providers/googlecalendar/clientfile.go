package googlecalendar

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/oauth2"

	"github.com/assent/assent/internal/remote"
)

// MaxFileBytes is the size of the largest client file or saved grant.
const MaxFileBytes = 64 << 10

var errNotJSON = fmt.Errorf("it is not a JSON file of at most %d KiB", MaxFileBytes>>10)

// clientFile is the JSON that Google's console gives for an OAuth client.
type clientFile struct {
	Installed struct {
		ID       string `json:"client_id"`
		Secret   string `json:"client_secret"`
		AuthURL  string `json:"auth_uri"`
		TokenURL string `json:"token_uri"`
	} `json:"installed"`
}

func readClientFile(path string) (*oauth2.Config, error) {
	var file clientFile
	_, err := readJSONFile(path, &file)
	if err := cmp.Or(err, file.check()); err != nil {
		return nil, fmt.Errorf("the OAuth client file %q cannot be used (%w); in the Google Cloud console, "+
			"create an OAuth client of type Desktop app and download its JSON", path, err)
	}
	client := file.Installed
	endpoint := oauth2.Endpoint{AuthURL: client.AuthURL, TokenURL: client.TokenURL, AuthStyle: oauth2.AuthStyleInParams}
	return &oauth2.Config{ClientID: client.ID, ClientSecret: client.Secret, Endpoint: endpoint}, nil
}

func (f clientFile) check() error {
	if f.Installed.ID == "" {
		return errors.New("it is not that of a desktop app")
	}
	if _, err := remote.ParseURL(f.Installed.AuthURL); err != nil {
		return fmt.Errorf("auth_uri: %w", err)
	}
	if _, err := remote.ParseURL(f.Installed.TokenURL); err != nil {
		return fmt.Errorf("token_uri: %w", err)
	}
	return nil
}

// readJSONFile drops the decoder's error, which may quote a secret.
func readJSONFile[T clientFile | grantRecord](path string, into *T) (fs.FileMode, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileBytes {
		return 0, errNotJSON
	}
	text, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(text, into) != nil {
		err = errNotJSON
	}
	return info.Mode(), err
}
