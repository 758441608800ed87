package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/openmeteo"
	"github.com/assent/assent/providers/profile"
	"github.com/assent/assent/schemas"
)

// Env is what the command line resolved, for an [App] to build its agent from.
type Env struct {
	// DataDir is the absolute path of the data folder, which may not exist yet. See [Env.Folder].
	DataDir string
	// Model is never nil. With none configured it is a placeholder, and chat refuses to start.
	Model agent.Model
	// User is the one that --user and --tenant name. Their profile holds only what the settings
	// give. Tools must go by the user that they are called with: a worker serves everyone.
	User agent.User
	// Profile is the user's stored profile at the start, under what the settings give.
	Profile agent.Profile
	// Profiles is the store that the profile command changes.
	Profiles profile.Store
	// Geocoder is the one that --geocoding-url names, or the demo's.
	Geocoder *openmeteo.Geocoder
	// Demo is set under --demo.
	Demo *Demo

	settings *settings
}

// Demo describes the stand-ins of --demo.
type Demo struct {
	// ForecastURL is a stand-in for Open-Meteo's endpoint, on this machine.
	ForecastURL string
	// Zone is the user's, in which sample data should be dated.
	Zone *time.Location
}

// Folder returns a folder of the app's own in the data folder, creating both if need be.
func (e Env) Folder(name string) (string, error) {
	if err := e.settings.folder().create(); err != nil {
		return "", err
	}
	path := filepath.Join(e.DataDir, name)
	if err := os.MkdirAll(path, ownerOnlyFolder); err != nil {
		return "", fmt.Errorf("%w: move what is in the way, or choose another --data", err)
	}
	return path, nil
}

// UserFolder is [Env.Folder] for one user's data: no two users get the same folder.
func (e Env) UserFolder(name string, user agent.User) (string, error) {
	if user.Tenant == "" && user.ID == defaultUser {
		return e.Folder(name)
	}
	return e.Folder(filepath.Join("users", schemas.Digest(user.Tenant, user.ID)[:32], name))
}

// Invalid returns err prefixed with where those flags got their values: the flag, its variable,
// or the file and line.
func (e Env) Invalid(err error, flags ...string) error { return e.settings.invalid(err, flags...) }
