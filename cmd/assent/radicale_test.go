package main

import (
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const davPassword = "dav-s3cret"

// startRadicale returns the URL of a server with one account, "me".
func startRadicale(t *testing.T) string {
	program, err := exec.LookPath("radicale")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must install radicale: ", err)
	} else if err != nil {
		t.Skip("radicale is not on PATH; on Debian, run `apt-get install radicale`")
	}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	host := newUser(t)
	host.write("users", "me:"+davPassword+"\n")
	server := host.command("--config", "", "--server-hosts", listener.Addr().String(), "--storage-filesystem-folder", host.path("store"),
		"--auth-type", "htpasswd", "--auth-htpasswd-filename", host.path("users"), "--auth-htpasswd-encryption", "plain", "--logging-level", "info")
	server.cmd.Path, server.cmd.Args[0], server.cmd.Stderr = program, program, server.stdout
	server.launch().expect("server ready")
	return "http://" + listener.Addr().String()
}

// dav is another client of the account.
func dav(t *testing.T, method, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, http.NoBody)
	must(t, err)
	request.SetBasicAuth("me", davPassword)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		t.Fatalf("%s %s: %s, %v", method, url, response.Status, err)
	}
	return string(body)
}

func TestAConversationWithRadicale(t *testing.T) {
	t.Parallel()
	server := startRadicale(t)
	dav(t, "MKCALENDAR", server+"/me/home/")
	dav(t, "MKCALENDAR", server+"/me/work/")
	u := newUser(t).with("ASSENT_CALENDAR_USER=me", "ASSENT_CALENDAR_PASSWORD="+davPassword)
	u.write("assent.yaml", "calendar: "+server+"/\n")
	u.run("", "call", "list_calendar_events", someWindow, "--demo").exits(1, "home", "work").prints(0, davPassword)

	u.run(request+"yes\n"+request, "chat", "--demo", "--calendar-name", "home").
		succeeds(server, card, "16:00-16:30", receipt, `Added "Walk"`, card, "16:30-17:00").prints(0, davPassword)
	home, work := dav(t, http.MethodGet, server+"/me/home/"), dav(t, http.MethodGet, server+"/me/work/")
	if strings.Count(home, "SUMMARY:Walk") != 1 || !strings.Contains(home, "T120000Z") || strings.Contains(work, "VEVENT") {
		t.Errorf("want one walk at 12:00 UTC, at home:\n%s\n%s", home, work)
	}
	u.with("ASSENT_CALENDAR_PASSWORD=wrong-"+davPassword).run("no\n", "approve", "--demo", "--calendar-name", "home").
		exits(1, "assent approve planner", "--calendar-name home").prints(0, davPassword)
	u.keeps(davPassword, "--demo")
}
