package declared

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assent/assent/providers/toolspec"
)

// decode fills a Go value. A struct's keys are its fields' names, so the file mirrors the Go API.
// A key with no value is left at its zero.
func (n *node) decode(into reflect.Value) error {
	if n.kind == null && into.Kind() != reflect.Pointer {
		return nil
	}
	if err := n.unquotedPlaceholder(); err != nil {
		return err
	}
	switch target := into.Addr().Interface().(type) {
	case *json.RawMessage:
		value, err := n.value()
		*target = toolspec.Encode(value)
		return err
	case *time.Duration:
		return n.decodeDuration(target)
	case *toolspec.Test:
		if n.kind != mapping {
			return n.decode(reflect.ValueOf(&target.OneOf).Elem())
		}
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return n.decode(into.Elem())
	case reflect.Struct:
		return n.decodeStruct(into)
	case reflect.Map:
		return n.decodeMap(into)
	case reflect.Slice:
		return n.decodeList(into)
	default:
		return n.decodeScalar(into)
	}
}

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

func keyOf(field reflect.StructField) string {
	return strings.ToLower(wordStart.ReplaceAllString(field.Name, "$1-$2"))
}

func (n *node) decodeStruct(into reflect.Value) error {
	// Whatever has a name takes it from its key.
	fields := slices.DeleteFunc(reflect.VisibleFields(into.Type()), func(f reflect.StructField) bool {
		return f.Anonymous || !f.IsExported() || f.Name == "Name"
	})
	keys := make([]string, len(fields))
	for i, field := range fields {
		keys[i] = keyOf(field)
	}
	if n.kind != mapping {
		return n.errorf("it needs keys on indented lines under it: %s", strings.Join(keys, ", "))
	}
	set := make([]bool, len(fields))
	for _, c := range n.children {
		i := slices.IndexFunc(keys, func(key string) bool { return fold(key) == fold(c.key) })
		switch {
		case i < 0:
			return c.errorf("%s has no such key: check the indentation, or use one of %s", n.key, strings.Join(keys, ", "))
		case set[i]:
			return c.errorf("it is set twice: remove one")
		}
		set[i] = true
		if err := c.decode(into.FieldByIndex(fields[i].Index)); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) decodeMap(into reflect.Value) error {
	if n.kind != mapping {
		return n.errorf(`it needs names under it, each on an indented line as "name:", with no dash`)
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, c := range n.children {
		value := reflect.New(into.Type().Elem()).Elem()
		if err := c.decode(value); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(c.key), value)
	}
	return nil
}

// decodeList takes a single value for a list of one.
func (n *node) decodeList(into reflect.Value) error {
	items := n.children
	if n.kind != list {
		items = []*node{n}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := item.decode(into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// maxNumber is beyond any count or cost that is meant.
const maxNumber = 1e15

func (n *node) decodeScalar(into reflect.Value) error {
	if n.kind == list || n.kind == mapping {
		return n.errorf(`it needs a plain value: quote text that starts with { or [, or holds ": "`)
	}
	if into.Kind() == reflect.String {
		into.SetString(n.text)
		return nil
	}
	word := strings.ToLower(strings.TrimSpace(n.text))
	number, err := strconv.ParseFloat(word, 64)
	switch inRange := err == nil && number >= 0 && number <= maxNumber; {
	case into.Kind() == reflect.Bool && (word == "true" || word == "false"):
		into.SetBool(word == "true")
	case into.Kind() == reflect.Bool:
		return n.errorf("%q is not valid: use true or false", n.text)
	case into.CanFloat() && inRange:
		into.SetFloat(number)
	case into.CanFloat():
		return n.errorf("%q is not valid: use a number, 0 or more, such as 2.50", n.text)
	case inRange && !strings.Contains(word, ".") && number == float64(int(number)): // 1.000 may be meant as a thousand.
		into.SetInt(int64(number))
	default:
		return n.errorf("%q is not valid: use a whole number, 0 or more, with no separators", n.text)
	}
	return nil
}

var days = regexp.MustCompile(`^(\d{1,4})d$`)

func (n *node) decodeDuration(into *time.Duration) (err error) {
	word, scale := strings.ReplaceAll(n.text, " ", ""), time.Duration(0)
	if match := days.FindStringSubmatch(word); match != nil {
		word, scale = match[1]+"h", 24
	}
	if *into, err = time.ParseDuration(word); err != nil || *into < 0 {
		return n.errorf("%q is not a length of time: give one such as 30s, 5m, 24h or 7d", n.text)
	}
	*into *= cmp.Or(scale, 1)
	return nil
}
