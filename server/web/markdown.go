package web

import (
	"fmt"
	"html"
	"html/template"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// proseConverter has no parser for HTML, which therefore stays text.
var proseConverter = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(extension.Strikethrough, extension.Linkify,
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
	goldmark.WithRendererOptions(goldmarkhtml.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(wary{}, 0))),
)

func without[T any](parsers []util.PrioritizedValue, unwanted T) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == reflect.TypeOf(unwanted) })
}

// markdown renders a model's prose, which may be hostile.
func markdown(text string) (template.HTML, error) {
	var out strings.Builder
	err := proseConverter.Convert([]byte(text), &out)
	return template.HTML(out.String()), err
}

// wary renders the nodes that could load something, run something or pass for the page's own.
type wary struct{}

func (wary) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindImage, between(`<span class="omitted">Image not loaded: `, "</span>"))
	registry.Register(ast.KindHeading, between(`<p class="heading">`, "</p>"))
	registry.Register(ast.KindLink, renderLink)
	registry.Register(ast.KindAutoLink, renderAutoLink)
}

func between(opening, closing string) renderer.NodeRendererFunc {
	return func(w util.BufWriter, _ []byte, _ ast.Node, entering bool) (ast.WalkStatus, error) {
		tag := closing
		if entering {
			tag = opening
		}
		_, err := w.WriteString(tag)
		return ast.WalkContinue, err
	}
}

// renderLink names the host after the link, whose words could name any other.
func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	target, ok := webAddress(util.URLEscape(node.(*ast.Link).Destination, true))
	if !ok {
		return ast.WalkContinue, nil
	}
	return between(anchor(target), `</a> <span class="host">(`+html.EscapeString(target.Host)+")</span>")(w, source, node, entering)
}

func renderAutoLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	link := node.(*ast.AutoLink)
	label := html.EscapeString(string(link.Label(source)))
	if target, ok := webAddress(link.URL(source)); ok {
		label = anchor(target) + label + "</a>"
	}
	return between(label, "")(w, source, node, entering)
}

// webAddress accepts an absolute http or https address with no user name, which could pass for its host.
func webAddress(destination []byte) (*url.URL, bool) {
	target, err := url.Parse(string(destination))
	return target, err == nil && (target.Scheme == "http" || target.Scheme == "https") && target.Host != "" && target.User == nil
}

func anchor(target *url.URL) string {
	return fmt.Sprintf(`<a href="%s" target="_blank" rel="noopener noreferrer nofollow">`, html.EscapeString(target.String()))
}
