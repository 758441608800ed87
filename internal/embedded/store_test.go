package embedded_test

import (
	"database/sql"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	stampPath   = filepath.Join("store", "stamp.json")
	historyPath = filepath.Join("store", "history.db")
)

// contents maps each file under dir, by its slash-separated path, to what it holds.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = readFile(t, filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func closedStore(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	must(t, open(t, dir).Close())
	return dir
}

func TestStampIsTheOneInUsersFolders(t *testing.T) {
	got := readFile(t, filepath.Join(closedStore(t), stampPath))
	if want := readFile(t, filepath.Join("testdata", "stamp.json")); got != want {
		t.Errorf("the stamp changed from\n%sto\n%sso every existing store is now refused; "+
			"migrate them, or keep the server version, before updating testdata/stamp.json", want, got)
	}
}

func TestRefusesAnotherStampAndChangesNothing(t *testing.T) {
	for _, test := range []struct{ name, old, replacement, cause, fix string }{
		{"format", `"format":1`, `"format":99`, "format 99", "the version that wrote it"},
		{"schema", `"schema":"`, `"schema":"feedface`, "schema feedface", "the version that wrote it"},
		{"damaged", `{`, ``, "no readable stamp", "backup"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			must(t, os.CopyFS(filepath.Join(dir, "store"), os.DirFS(filepath.Join(closedStore(t), "store"))))
			stamp := filepath.Join(dir, stampPath)
			must(t, os.WriteFile(stamp, []byte(strings.Replace(readFile(t, stamp), test.old, test.replacement, 1)), 0o600))
			before := contents(t, dir)

			wantMention(t, refusal(t, dir), dir, test.cause, test.fix)
			if !maps.Equal(contents(t, dir), before) {
				t.Error("the refusal changed the folder")
			}
		})
	}
}

func TestRefusesADamagedDatabaseAndFreesTheFolder(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"missing": os.Remove,
		"empty":   func(path string) error { return os.Truncate(path, 0) },
		"garbage": func(path string) error { return os.WriteFile(path, []byte(strings.Repeat("junk", 4096)), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := closedStore(t)
			path := filepath.Join(dir, historyPath)
			backup := readFile(t, path)
			must(t, damage(path))
			wantMention(t, refusal(t, dir), dir, "backup")

			must(t, os.WriteFile(path, []byte(backup), 0o600))
			if open(t, dir).Joined() {
				t.Error("the failed start left a server behind")
			}
		})
	}
}

func TestRefusesAPathThatIsNoFolder(t *testing.T) {
	file := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(file, nil, 0o600))

	wantMention(t, refusal(t, file), file, "is a file", "choose another folder")
	wantMention(t, refusal(t, filepath.Join(file, "data")), file, "choose another folder")
	wantMention(t, refusal(t, ""), "no name")
}

func TestStoreMovesToAnAwkwardPath(t *testing.T) {
	parent := t.TempDir()
	first, second := filepath.Join(parent, "a b?mode=memory#c"), filepath.Join(parent, "100% %41 ünï 日本")
	server := open(t, first)
	startGreeting(t, dial(t, server.Address()), "moved", 0)
	must(t, server.Close())
	must(t, os.Rename(first, second))

	c := dial(t, open(t, second).Address())
	startWorker(t, c)
	finishGreeting(t, c, "moved")
	eventually(t, "it is listed", func() bool { return len(listIDs(t, c, "WorkflowId = 'moved'")) == 1 })
	if entries, err := os.ReadDir(parent); err != nil || len(entries) != 1 {
		t.Errorf("found %v beside the folder (%v)", entries, err)
	}
}

// SQLite keeps -wal and -shm files exactly while a connection in WAL mode is open.
func TestWritesAheadWhileOpenAndLeavesWholeFiles(t *testing.T) {
	dir := t.TempDir()
	server := open(t, dir)
	startGreeting(t, dial(t, server.Address()), "logged", 0)
	if !strings.Contains(readFile(t, filepath.Join(dir, historyPath+"-wal")), "logged") {
		t.Error("the workflow is not in the write-ahead log")
	}
	must(t, server.Close())

	got := slices.Sorted(maps.Keys(contents(t, dir)))
	want := []string{"address", "claim.lock", "serve.lock", "store/history.db", "store/stamp.json", "store/visibility.db"}
	if !slices.Equal(got, want) {
		t.Errorf("the closed folder holds %v, want %v", got, want)
	}
}

func TestClosedRunsAreKeptForFiftyYears(t *testing.T) {
	dir := t.TempDir()
	server := open(t, dir)
	c := dial(t, server.Address())
	startGreeting(t, c, "kept", 0)
	must(t, c.TerminateWorkflow(bounded(t), "kept", "", "done"))
	must(t, server.Close())

	// The run's last timer is the one that deletes it.
	db, err := sql.Open("sqlite", filepath.Join(dir, historyPath))
	must(t, err)
	defer func() { must(t, db.Close()) }()
	var deletion time.Time
	const lastTimer = "SELECT visibility_timestamp FROM timer_tasks ORDER BY visibility_timestamp DESC LIMIT 1"
	must(t, db.QueryRowContext(t.Context(), lastTimer).Scan(&deletion))
	if want := time.Now().AddDate(50, 0, 0); deletion.Sub(want).Abs() > 48*time.Hour {
		t.Errorf("the run is deleted on %s, want %s", deletion, want)
	}
}

func TestOpensAfterAKillDuringTheFirstStart(t *testing.T) {
	for _, file := range []string{"history.db", "history.db-wal", "visibility.db"} {
		t.Run(file, func(t *testing.T) {
			dir := t.TempDir()
			first := spawn(t, dir)
			eventually(t, "the store is being built", func() bool {
				return exists(filepath.Join(dir, "store.tmp", file)) || exists(filepath.Join(dir, "store", file))
			})
			first.abort()

			c := dial(t, open(t, dir).Address())
			startWorker(t, c)
			startGreeting(t, c, "after", 0)
			finishGreeting(t, c, "after")
		})
	}
}
