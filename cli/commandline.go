package cli

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine returns a command for the user to run next. It repeats the common flags that this
// one was given, so that it finds the same conversations and does the same work.
func (p *program) commandLine(command, key string, rest ...string) string {
	if strings.HasPrefix(key, "-") {
		key = "--conversation=" + key
	}
	// Any part of a webhook's URL may be a secret.
	return p.commandWith(append([]string{command, key}, rest...), func(flag string) bool { return flag != "webhook" })
}

// folderCommand returns a command that runs no agent, and so needs only to find the same user's data.
func (p *program) folderCommand(words ...string) string {
	return p.commandWith(words, func(flag string) bool {
		return slices.Contains([]string{"config", "data", "demo", "tenant", "user"}, flag)
	})
}

func (p *program) commandWith(arguments []string, repeats func(flag string) bool) string {
	words := append([]string{p.name}, arguments...)
	for _, flags := range []*pflag.FlagSet{p.root.PersistentFlags(), p.settings.tuning.flags} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && repeats(flag.Name) {
				words = append(words, flagWords(flag)...)
			}
		})
	}
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func flagWords(flag *pflag.Flag) []string {
	name, value := "--"+flag.Name, withoutCredentials(flag.Value.String())
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		value = strings.Join(list.GetSlice(), ",")
	}
	switch flag.NoOptDefVal {
	case "":
		return []string{name, value}
	case value:
		return []string{name}
	}
	return []string{name + "=" + value}
}

// withoutCredentials drops the parts of a URL that may hold a password or a key.
func withoutCredentials(value string) string {
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return value
	}
	address.User, address.RawQuery = nil, ""
	return address.String()
}
