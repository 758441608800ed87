package caldav_test

import (
	"bufio"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assent/assent/providers/caldav"
)

// Each user owns /USER/, and "guest" may read everything.
const rights = `
[root]
user: .+
collection:
permissions: R
[guest]
user: guest
collection: .+
permissions: Rr
[own]
user: .+
collection: {user}(/.*)?
permissions: RWrw
`

// radicale is the URL of a running Radicale, which accepts any password.
type radicale string

func startRadicale(t *testing.T) radicale {
	program, err := exec.LookPath("radicale")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must install radicale: ", err)
	} else if err != nil {
		t.Skip("radicale is not on PATH; on Debian, run `apt-get install radicale`")
	}
	dir, address := t.TempDir(), freeAddress(t)
	must(t, os.WriteFile(filepath.Join(dir, "rights"), []byte(rights), 0o600))
	server := exec.CommandContext(t.Context(), program, "--config", "", "--server-hosts", address, "--auth-type", "none",
		"--storage-filesystem-folder", filepath.Join(dir, "store"), "--logging-level", "info",
		"--rights-type", "from_file", "--rights-file", filepath.Join(dir, "rights"))
	log, err := server.StderrPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	defer time.AfterFunc(time.Minute, func() { _ = server.Process.Kill() }).Stop()
	awaitReady(t, log)
	return radicale("http://" + address)
}

func freeAddress(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	return listener.Addr().String()
}

func awaitReady(t *testing.T, log io.Reader) {
	var said []string
	for lines := bufio.NewScanner(log); lines.Scan(); said = append(said, lines.Text()) {
		if strings.Contains(lines.Text(), "server ready") {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return
		}
	}
	t.Fatalf("radicale did not start:\n%s", strings.Join(said, "\n"))
}

// account returns the config of a new user's one empty calendar, /USER/cal/.
func (r radicale) account(t *testing.T) caldav.Config {
	user := strings.ToLower(rand.Text())
	config := caldav.Config{URL: string(r) + "/" + user + "/cal/", Username: user, Password: password}
	asOwner(t, config, "MKCALENDAR", "", "")
	return config
}

// asOwner is another client of the account. The path is relative to the calendar.
func asOwner(t *testing.T, config caldav.Config, method, path, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, config.URL, strings.NewReader(body))
	must(t, err)
	request.URL, err = request.URL.Parse(path)
	must(t, err)
	request.SetBasicAuth(config.Username, config.Password)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s", method, request.URL, response.Status)
	}
}
