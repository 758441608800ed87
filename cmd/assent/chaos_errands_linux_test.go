package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
)

// chaosTenant is the demo's, on a cluster.
const chaosTenant = "demo"

func (c *chaos) giveErrands(visitors []*visitor) {
	for _, v := range visitors {
		v.errand = server.NewMessage{Agent: "planner", Text: demo.FirstMessage}
	}
}

// readEffects reads the providers' own files, with none of their code. The result is by owner.
func (c *chaos) readEffects() map[string][]effect {
	effects := map[string][]effect{}
	c.readCalendars(effects)
	return effects
}

var eventField = regexp.MustCompile(`(?m)^(UID|SUMMARY|DTSTART|DTEND):(.*)\r$`)

func (c *chaos) readCalendars(effects map[string][]effect) {
	owners := map[string]string{}
	for _, v := range c.visitors {
		owners[schemas.Digest(chaosTenant, v.name)[:32]] = v.name
	}
	zone, err := time.LoadLocation(demo.Timezone)
	must(c.t, err)
	clock := func(stamp string) string {
		at, err := time.Parse("20060102T150405Z", stamp)
		must(c.t, err)
		return at.In(zone).Format("15:04")
	}
	must(c.t, filepath.WalkDir(c.path(".assent"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".ics" || strings.HasPrefix(entry.Name(), "sample-") {
			return err
		}
		content, err := os.ReadFile(path)
		fields := map[string]string{}
		for _, match := range eventField.FindAllStringSubmatch(string(content), -1) {
			fields[match[1]] = match[2]
		}
		owner := owners[filepath.Base(filepath.Dir(filepath.Dir(path)))]
		effects[owner] = append(effects[owner], effect{fields["UID"], []string{fields["SUMMARY"], clock(fields["DTSTART"]) + "-" + clock(fields["DTEND"])}})
		return err
	}))
}
