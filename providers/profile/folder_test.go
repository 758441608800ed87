package profile_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/providers/profile"
)

var owner = agent.User{Tenant: "a", ID: "../b"}

func set(t *testing.T, store profile.Store, key, value string) error {
	return store.Update(t.Context(), owner, func(p agent.Profile) error { p[key] = value; return nil })
}

func wantProfile(t *testing.T, store profile.Store, user agent.User, want agent.Profile) {
	t.Helper()
	if got, err := store.Load(t.Context(), user); err != nil || !maps.Equal(got, want) {
		t.Errorf("%+v has %v (%v), want %v", user, got, err, want)
	}
}

// saved returns a store that holds one profile, and the path of its file.
func saved(t *testing.T) (profile.Folder, string) {
	store := profile.Folder{Dir: filepath.Join(t.TempDir(), "profiles")}
	err := set(t, store, "timezone", "Asia/Dubai")
	files, _ := filepath.Glob(filepath.Join(store.Dir, "*.json"))
	if err != nil || len(files) != 1 {
		t.Fatalf("saved %v: %v", files, err)
	}
	return store, files[0]
}

func TestAProfileIsItsOwnersAlone(t *testing.T) {
	store, file := saved(t)
	wantProfile(t, store, owner, agent.Profile{"timezone": "Asia/Dubai"})
	for _, other := range []agent.User{{ID: owner.ID}, {Tenant: "a", ID: "b"}, {Tenant: "a.", ID: "./b"}} {
		wantProfile(t, store, other, nil)
	}
	for _, path := range []string{store.Dir, file} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v, %v", path, info, err)
		}
	}
}

func TestAFailedUpdateSavesNothing(t *testing.T) {
	store, _ := saved(t)
	refused := errors.New("no")
	if err := store.Update(t.Context(), owner, func(p agent.Profile) error { clear(p); return refused }); !errors.Is(err, refused) {
		t.Errorf("got %v", err)
	}
	if err := set(t, store, "notes", strings.Repeat("x", profile.MaxFileBytes)); err == nil {
		t.Error("a profile over the limit was saved")
	}
	wantProfile(t, store, owner, agent.Profile{"timezone": "Asia/Dubai"})
}

func TestRacingUpdatesAreAllKeptAndNeverSeenInPart(t *testing.T) {
	store, _ := saved(t)
	want := agent.Profile{"timezone": "Asia/Dubai"}
	var racers sync.WaitGroup
	for i := range 16 {
		want[strconv.Itoa(i)] = "set"
		racers.Go(func() {
			err := set(t, store, strconv.Itoa(i), "set")
			if _, loadErr := store.Load(t.Context(), owner); err != nil || loadErr != nil {
				t.Error(err, loadErr)
			}
		})
	}
	racers.Wait()
	wantProfile(t, store, owner, want)
}

func TestADamagedFileIsNeverAnEmptyProfile(t *testing.T) {
	store, file := saved(t)
	for _, content := range []string{"", "null", `{"timezone":`, `{"latitude":25}`, "{}" + strings.Repeat(" ", profile.MaxFileBytes)} {
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := set(t, store, "a", "b"); err == nil || !strings.Contains(err.Error(), file+" is damaged: delete the file") {
			t.Errorf("%.20q: got %v", content, err)
		}
	}
}
