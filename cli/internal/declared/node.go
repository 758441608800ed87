package declared

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"
)

// maxNodes bounds the values in the file, counting those that aliases repeat.
const maxNodes = 100_000

type kind int

const (
	null kind = iota
	text
	// literal is a number or a boolean.
	literal
	list
	mapping
)

// node is a YAML value with its aliases resolved, and where it was written.
type node struct {
	// key is its key in its mapping, or its index in its list.
	key      string
	line     int
	kind     kind
	text     string
	children []*node
	// flow means that a mapping was written in braces.
	flow bool
	// size counts it and all that it holds.
	size int
}

// errorf returns an error that starts with the number of the line.
func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%d: %s: %w", n.line, n.key, fmt.Errorf(format, args...))
}

// fold lets a setting be spelt dedupes-for, dedupes_for or dedupesFor.
func fold(key string) string { return strings.ToLower(separators.Replace(key)) }

var separators = strings.NewReplacer("-", "", "_", "")

func (n *node) child(key string) *node {
	i := slices.IndexFunc(n.children, func(c *node) bool { return c.key == key })
	if i < 0 {
		i = slices.IndexFunc(n.children, func(c *node) bool { return fold(c.key) == fold(key) })
	}
	if i < 0 {
		return nil
	}
	return n.children[i]
}

// nearest follows a path as far as it was written.
func (n *node) nearest(path []string) *node {
	for _, step := range path {
		next := n.child(step)
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// walk visits the node and all inside it.
func (n *node) walk(visit func(*node) error) error {
	if err := visit(n); err != nil {
		return err
	}
	for _, c := range n.children {
		if err := c.walk(visit); err != nil {
			return err
		}
	}
	return nil
}

// reader turns a syntax tree into nodes.
type reader struct{ anchors map[string]*node }

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,3})?$`)

func (r reader) read(key string, line int, source ast.Node) (*node, error) {
	n := &node{key: key, line: line, size: 1}
	switch source := source.(type) {
	case nil, *ast.NullNode:
	case *ast.LiteralNode:
		n.kind, n.text = text, source.Value.Value
	case *ast.StringNode:
		if n.kind, n.text = text, source.Value; source.Token.Type == token.StringType && jsonNumber.MatchString(n.text) {
			n.kind = literal // The parser takes 1e3, and very large numbers, for text.
		}
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		n.kind, n.text = literal, source.GetToken().Value
	case *ast.AnchorNode:
		anchored, err := r.read(key, line, source.Value)
		r.anchors[source.Name.GetToken().Value] = anchored
		return anchored, err
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if r.anchors[name] == nil {
			return nil, n.errorf("there is no anchor &%s above this line, under agents: add it, or quote the text", name)
		}
		*n = *r.anchors[name]
		n.key, n.line = key, line
	case *ast.SequenceNode:
		return n, r.readList(n, source)
	case *ast.MappingNode:
		return n, r.readMapping(n, source)
	default:
		return nil, n.errorf("this form of YAML is not supported: write plain values, lists and mappings, and quote text that starts with !")
	}
	return n, nil
}

func (r reader) readList(n *node, source *ast.SequenceNode) error {
	n.kind = list
	for i, value := range source.Values {
		item, err := r.read(fmt.Sprint(i), value.GetToken().Position.Line, value)
		if err == nil {
			err = n.add(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r reader) readMapping(n *node, source *ast.MappingNode) error {
	n.kind, n.flow = mapping, source.IsFlowStyle
	var own, merged []*node
	for _, pair := range source.Values {
		key := pair.Key.GetToken()
		value, err := r.read(key.Value, key.Position.Line, pair.Value)
		_, plainKey := pair.Key.(ast.ScalarNode)
		switch {
		case err != nil:
			return err
		case !plainKey:
			return n.errorf("a key must be plain text: quote it")
		case !pair.Key.IsMergeKey():
			own = append(own, value)
		case value.kind != mapping:
			return value.errorf("only one mapping can be merged: write <<: *name")
		default:
			merged = value.children
		}
	}
	seen := map[string]bool{}
	for i, c := range slices.Concat(own, merged) {
		if seen[c.key] && i < len(own) {
			return c.errorf("it is set twice: remove one")
		} else if seen[c.key] {
			continue
		}
		seen[c.key] = true
		if err := n.add(c); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) add(c *node) error {
	if n.children, n.size = append(n.children, c), n.size+c.size; n.size > maxNodes {
		return n.errorf("with its aliases filled in, it has over %d values: use fewer aliases", maxNodes)
	}
	return nil
}

// unquotedPlaceholder returns an error for {name}, which YAML takes for a mapping.
func (n *node) unquotedPlaceholder() error {
	if n.kind == mapping && n.flow && len(n.children) == 1 && n.children[0].kind == null {
		return n.errorf(`YAML takes {%s} for a mapping: put it in quotes, as "{%[1]s}"`, n.children[0].key)
	}
	return nil
}

// value returns the node as decoded JSON.
func (n *node) value() (_ any, err error) {
	switch n.kind {
	case text:
		return n.text, nil
	case literal:
		if lower := strings.ToLower(n.text); lower == "true" || lower == "false" {
			return lower == "true", nil
		} else if !jsonNumber.MatchString(n.text) {
			return nil, n.errorf("%s could be a number or text: write it as a plain decimal, or in quotes", n.text)
		}
		return json.Number(n.text), nil
	case list:
		items := make([]any, len(n.children))
		for i, c := range n.children {
			if items[i], err = c.value(); err != nil {
				return nil, err
			}
		}
		return items, nil
	case mapping:
		fields := map[string]any{}
		for _, c := range n.children {
			if fields[c.key], err = c.value(); err != nil {
				return nil, err
			}
		}
		return fields, n.unquotedPlaceholder()
	}
	return nil, nil
}
