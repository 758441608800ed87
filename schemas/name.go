package schemas

import "regexp"

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// IsName reports whether text can name an agent or a tool: 1 to 64 letters, digits, "_" or "-".
func IsName(text string) bool { return validName.MatchString(text) }
