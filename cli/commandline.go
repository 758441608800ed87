package cli

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/spf13/pflag"
)

var shellSafe = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine returns a command for the user to run next. It repeats the common flags that this
// one was given, so that it finds the same conversations and does the same work.
func (p *program) commandLine(command, key string, rest ...string) string {
	words := []string{p.name, command, key}
	if strings.HasPrefix(key, "-") {
		words[2] = "--conversation=" + key
	}
	words = append(words, rest...)
	p.root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			words = append(words, flagWords(flag)...)
		}
	})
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
