package main

import (
	"archive/zip"
	"bytes"
	"flag"
	"os"
	"testing"
)

var recordFolder = flag.Bool("record-folder", false, "record "+releasedFolder+" again")

// releasedFolder is a data folder that every later build must open. Its key protects nothing else.
const releasedFolder = "testdata/data-folder.zip"

func TestARecordedDataFolderOpens(t *testing.T) {
	t.Parallel()
	if *recordFolder {
		recordDataFolder(t)
	}
	archive, err := zip.OpenReader(releasedFolder)
	must(t, err)
	defer archive.Close()
	u := newBankUser(t)
	must(t, os.CopyFS(u.path(".assent"), archive))

	u.run("", "list").succeeds().prints(1, "paid").prints(1, "needs_operator")
	u.run("", "trace", "paid").succeeds("Pay Ada.", "Ada has her money.")
	u.run("", "profile", "show").succeeds("Asia/Dubai")
	u.run("", "resolve", "unknown", "--not-done", "--reason", "The bank has no record.").succeeds()
	for _, key := range []string{"paid", "waiting", "unknown"} {
		u.withModel(calls("pay", `{"to":"Grace"}`), says("Still here.")).
			run("Pay Grace.\nyes\n", "chat", "--conversation", key).succeeds("Pay Grace.", receipt, "Still here.")
	}
}

func recordDataFolder(t *testing.T) {
	u := newBankUser(t)
	u.run("", "profile", "set", "--timezone", "Asia/Dubai").succeeds()
	u.withModel(calls("echo", `{"to":"Ada"}`), calls("pay", `{"to":"Ada"}`), says("Ada has her money.")).run("Settle up.\nyes\n", "chat", "--conversation", "paid").succeeds(receipt)
	u.withModel(calls("pay", `{"to":"Alan"}`)).run("Settle up.\n", "chat", "--conversation", "waiting").succeeds(card)
	u.withModel(calls("pay", `{"to":"nowhere"}`)).run("Settle up.\nyes\n", "chat", "--conversation", "unknown").exits(1)
	for _, name := range []string{"assent.log", "temporal/address"} {
		must(t, os.Remove(u.path(".assent/"+name)))
	}
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	must(t, archive.AddFS(os.DirFS(u.path(".assent"))))
	must(t, archive.Close())
	must(t, os.MkdirAll("testdata", 0o755))
	must(t, os.WriteFile(releasedFolder, content.Bytes(), 0o644))
}

func TestABackupIsADataFolder(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	u.run("", "backup", "copy").exits(1, "no conversations yet")
	chat := u.start("chat")
	chat.send(request)
	chat.expect(card)
	u.run("", "backup", "copy").exits(1, "stop it")
	u.lacks("copy")
	chat.kill() // What it acknowledged is still in the write-ahead log.

	u.run("", "backup", ".assent/demo/calendar/copy").exits(1, "inside the data folder")
	u.run("", "backup", "copy").succeeds("Backed up")
	u.run("", "backup", "copy").exits(1, "exists already")
	must(t, os.RemoveAll(u.path(".assent")))
	must(t, os.Rename(u.path("copy"), u.path(".assent")))
	u.run("yes\n", "chat").succeeds(card, receipt)
	u.hasCreated(1, demoCalendar)
}

func TestApprovingAgainAfterARestoreAddsNoSecondEvent(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true", "ASSENT_CALENDAR=calendar")
	u.write("calendar/empty", "")
	u.run(request, "chat").succeeds(card)
	u.run("", "backup", "copy").succeeds()
	u.run("yes\n", "chat").succeeds(receipt)
	u.run("yes\n", "chat", "--data", "copy").exits(0, card)
	u.hasCreated(1, "calendar")
}
