package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assent/assent/cli/internal/declared"
	"github.com/assent/assent/cli/internal/input"
)

const (
	defaultConfigFile = "assent.yaml"
	fileLayout        = `write one "key: value" on each line, such as "timezone: Europe/Paris"`
	syntaxHint        = fileLayout + `, indent with spaces, and quote text that starts with { or holds ": "`
	agentsKey         = "agents"

	maxSettingsFileBytes = 256 << 10
	maxNesting           = 64
	maxKeys              = 8000
)

// entry is one key of the settings file, with its value as a flag would take it.
type entry struct {
	key, value string
	line       int
}

// settingsFile is the file as it was read, once.
type settingsFile struct {
	path    string
	content []byte
	entries []entry
	agents  []declared.Agent
}

type settingsFileKey struct{}

// fileOf returns the settings file of a command that is running, or nil if it has none.
func fileOf(ctx context.Context) *settingsFile {
	file, _ := ctx.Value(settingsFileKey{}).(*settingsFile)
	return file
}

// applyFile sets the flags that have no value yet. Keys of other commands are left alone.
func (s *settings) applyFile(cmd *cobra.Command) error {
	path := cmp.Or(string(s.config), defaultConfigFile)
	content, err := readText(path, maxSettingsFileBytes)
	switch _, unreadable := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist) && s.config == "":
		return nil
	case unreadable:
		return s.invalid(fmt.Errorf("%w: name a settings file that you can read", err), "config")
	case err != nil:
		return err
	}
	s.file = path
	file := &settingsFile{path: path, content: content}
	if err := file.parse(settingNames(cmd.Root())); err != nil {
		return file.within(err)
	}
	cmd.SetContext(context.WithValue(cmd.Context(), settingsFileKey{}, file))
	for _, e := range file.entries {
		flag := cmd.Flags().Lookup(e.key)
		if flag == nil || !isSetting(flag) || e.value == "" || s.origins[e.key] != "" {
			continue
		}
		if value, ok := flag.Value.(PathValue); ok && value.IsPath(e.value) && !filepath.IsAbs(e.value) && !inHome(e.value) {
			e.value = filepath.Join(filepath.Dir(path), e.value)
		}
		if err := s.set(flag, e.value, fmt.Sprintf("%s:%d: %s", path, e.line, e.key)); err != nil {
			return err
		}
	}
	return nil
}

// settingNames lists the flags of all commands, in order.
func settingNames(root *cobra.Command) (names []string) {
	add := func(flag *pflag.Flag) {
		if flag.Name != "help" && flag.Name != "config" && isSetting(flag) {
			names = append(names, flag.Name)
		}
	}
	root.PersistentFlags().VisitAll(add)
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(add)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// readText returns a file as UTF-8.
func readText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(input.Decode(file), limit+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(text)) > limit:
		return nil, fmt.Errorf("%s is over the limit of %d KiB: check that it is the right file", path, limit>>10)
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s:1: the file is not UTF-8 text: save it as UTF-8", path)
	}
	return text, nil
}

// parse fills in the entries and the agents. An error starts with the number of its line.
func (f *settingsFile) parse(known []string) error {
	pairs, err := parsePairs(f.content)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, pair := range pairs {
		key := pair.Key.GetToken()
		e := entry{key: strings.ToLower(strings.ReplaceAll(key.Value, "_", "-")), line: key.Position.Line}
		var plain bool
		switch e.value, plain = flagValue(pair.Value); {
		case seen[e.key]:
			return fmt.Errorf("%d: %s is set twice: remove one", e.line, e.key)
		case e.key == agentsKey:
			if f.agents, err = declared.Parse(pair); err != nil {
				return err
			}
		case !slices.Contains(known, e.key):
			return fmt.Errorf("%d: %q is not a setting: use one of %s, %s", e.line, key.Value, agentsKey, strings.Join(known, ", "))
		case !plain:
			return fmt.Errorf("%d: %s needs a plain value or a list: %s", e.line, e.key, fileLayout)
		default:
			f.entries = append(f.entries, e)
		}
		seen[e.key] = true
	}
	return nil
}

func parsePairs(text []byte) (pairs []*ast.MappingValueNode, err error) {
	// Settings copied from a web page come with no-break spaces, which YAML does not count as spaces.
	// The parser counts lines rightly only if they end in \n.
	tokens := lexer.Tokenize(strings.NewReplacer("\u00a0", " ", "\r\n", "\n", "\r", "\n").Replace(string(text)))
	if err := checkSize(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, fmt.Errorf("%d: %s: %s", syntax.GetToken().Position.Line, syntax.GetMessage(), syntaxHint)
	} else if err != nil {
		return nil, fmt.Errorf("1: %w: %s", err, syntaxHint)
	}
	for _, document := range file.Docs {
		switch body := document.Body.(type) {
		case nil, *ast.DirectiveNode:
		case *ast.MappingNode:
			pairs = append(pairs, body.Values...)
		default:
			return nil, fmt.Errorf("%d: this is not a setting: %s", body.GetToken().Position.Line, fileLayout)
		}
	}
	return pairs, nil
}

// checkSize runs before the parser, whose work grows with the square of the depth, and of the keys.
func checkSize(tokens token.Tokens) error {
	brackets, dashes, keys := 0, 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(brackets-1, 0)
		case token.SequenceEntryType, token.MappingKeyType:
			dashes++
		case token.MappingValueType:
			keys++
		default:
			dashes = 0
		}
		if keys > maxKeys {
			return fmt.Errorf("%d: the file has over %d keys: share what repeats with anchors, or split it", t.Position.Line, maxKeys)
		}
		if max(brackets, dashes) > maxNesting {
			return fmt.Errorf("%d: this is nested more than %d deep: look for a bracket that is never closed", t.Position.Line, maxNesting)
		}
	}
	return nil
}

// flagValue returns a scalar as it was written, or a list joined by commas.
func flagValue(node ast.Node) (value string, plain bool) {
	switch node := node.(type) {
	case *ast.NullNode:
		return "", true
	case *ast.LiteralNode:
		return flagValue(node.Value)
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.NanNode, *ast.InfinityNode:
		return strings.TrimSpace(node.GetToken().Value), true
	case *ast.SequenceNode:
		items := make([]string, len(node.Values))
		for i, item := range node.Values {
			if items[i], plain = flagValue(item); !plain {
				return "", false
			}
		}
		return strings.Join(items, ","), true
	}
	return "", false
}
