package cli

import (
	"bytes"
	"cmp"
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
	"github.com/goccy/go-yaml/parser"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/assent/assent/cli/internal/input"
)

const (
	defaultConfigFile = "assent.yaml"
	fileLayout        = `write one "key: value" on each line, such as "timezone: Europe/Paris"`
)

// entry is one key of the settings file, with its value as a flag would take it.
type entry struct {
	key, value string
	line       int
}

// applyFile sets the flags that have no value yet. Keys of other commands are left alone.
func (s *settings) applyFile(cmd *cobra.Command) error {
	path := cmp.Or(string(s.config), defaultConfigFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && s.config == "" {
		return nil
	}
	if err != nil {
		return s.invalid(fmt.Errorf("%w: name a settings file that you can read", err), "config")
	}
	s.file = path
	entries, err := parseSettings(content, settingNames(cmd.Root()))
	if err != nil {
		return fmt.Errorf("%s:%w", path, err)
	}
	for _, e := range entries {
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

// parseSettings returns the file's entries. An error starts with the number of its line.
func parseSettings(content []byte, known []string) (entries []entry, err error) {
	pairs, err := parsePairs(content)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		key := pair.Key.GetToken()
		e := entry{key: strings.ToLower(strings.ReplaceAll(key.Value, "_", "-")), line: key.Position.Line}
		var plain bool
		switch e.value, plain = flagValue(pair.Value); {
		case !slices.Contains(known, e.key):
			return nil, fmt.Errorf("%d: %q is not a setting: use one of %s", e.line, key.Value, strings.Join(known, ", "))
		case slices.ContainsFunc(entries, func(earlier entry) bool { return earlier.key == e.key }):
			return nil, fmt.Errorf("%d: %s is set twice: remove one", e.line, e.key)
		case !plain:
			return nil, fmt.Errorf("%d: %s needs a plain value or a list: %s", e.line, e.key, fileLayout)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func parsePairs(content []byte) (pairs []*ast.MappingValueNode, err error) {
	text, err := io.ReadAll(input.Decode(bytes.NewReader(content)))
	if err != nil || !utf8.Valid(text) {
		return nil, errors.New("1: the file is not UTF-8 text: save it as UTF-8")
	}
	// Settings copied from a web page come with no-break spaces, which YAML does not count as spaces.
	file, err := parser.ParseBytes(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return nil, fmt.Errorf("%d: %s: %s", syntax.GetToken().Position.Line, syntax.GetMessage(), fileLayout)
	} else if err != nil {
		return nil, fmt.Errorf("1: %w: %s", err, fileLayout)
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
