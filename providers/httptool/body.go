package httptool

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"

	"github.com/assent/assent/providers/toolspec"
)

func (p *parser) body(given json.RawMessage) (any, error) {
	if len(given) == 0 {
		return nil, nil
	}
	decoded, err := toolspec.Decode(given)
	if err != nil || !json.Valid(given) {
		return nil, errors.New("it is not valid JSON")
	}
	return p.templatesIn("", decoded)
}

// templatesIn replaces each string of a decoded value with its template.
func (p *parser) templatesIn(name string, value any) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return p.template(name, value)
	case []any:
		for i, item := range value {
			if value[i], err = p.templatesIn("", item); err != nil {
				return nil, toolspec.At(err, strconv.Itoa(i))
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if value[key], err = p.templatesIn(key, value[key]); err != nil {
				return nil, toolspec.At(err, key)
			}
		}
	}
	return value, nil
}

func (r *request) fillBody(values toolspec.Values) (body []byte, contentType string, err error) {
	switch {
	case len(r.form) > 0:
		form, err := r.form.fill(values)
		return []byte(form.Encode()), "application/x-www-form-urlencoded", err
	case r.body != nil:
		filled, err := fillJSON(r.body, values)
		return toolspec.Encode(filled), "application/json", err
	}
	return nil, "", nil
}

func fillJSON(template any, values toolspec.Values) (_ any, err error) {
	switch template := template.(type) {
	case toolspec.Template:
		return fillValue(template, values)
	case []any:
		filled := make([]any, len(template))
		for i, item := range template {
			if filled[i], err = fillJSON(item, values); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case map[string]any:
		filled := map[string]any{}
		for key, item := range template {
			if filled[key], err = fillJSON(item, values); err != nil {
				return nil, err
			}
			if filled[key] == nil && isLeftOut(item, values) {
				delete(filled, key)
			}
		}
		return filled, nil
	}
	return template, nil
}

// isLeftOut tells an argument that was not given from a null that was meant, as one is to clear a field.
func isLeftOut(item any, values toolspec.Values) bool {
	template, isTemplate := item.(toolspec.Template)
	_, given := values[template.Only()]
	return isTemplate && !given
}
