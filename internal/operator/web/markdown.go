package web

import (
	"bytes"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// renderMarkdown returns HTML that runs nothing and loads nothing. HTML in the source is shown as text, and an image as a link.
func renderMarkdown(source string) string {
	if isTooIntricate(source) {
		return "<pre>" + html.EscapeString(source) + "</pre>"
	}
	var rendered bytes.Buffer
	_ = markdown().Convert([]byte(source), &rendered) // it fails only if its writer does
	return sanitiser().SanitizeReader(&rendered).String()
}

// Within these limits, the worst texts that are known take a fraction of a second.
const (
	maxLookAhead = 1 << 28
	maxCells     = 200_000
	maxWidth     = 1000
)

// isTooIntricate reports whether a text could take the parser minutes, as some of a few kilobytes do. From each
// mark it may search to the end of the paragraph, and for each line it may visit every column or level of nesting.
func isTooIntricate(source string) bool {
	var lookAhead int64
	for paragraph := range strings.SplitSeq(source, "\n\n") {
		marks := 0
		for _, mark := range "[]()<>*_~`" {
			marks += strings.Count(paragraph, string(mark))
		}
		lookAhead += int64(marks) * int64(len(paragraph))
	}
	lines, widest := 0, 0
	for line := range strings.Lines(source) {
		nesting := len(line) - len(strings.TrimLeft(line, " \t>-+*0123456789.)"))
		widest = max(widest, nesting, strings.Count(line, "|"))
		lines++
	}
	return lookAhead > maxLookAhead || widest > maxWidth || widest*lines > maxCells
}

var markdown = sync.OnceValue(func() goldmark.Markdown {
	textOnly := parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), reflect.TypeOf(parser.NewHTMLBlockParser()))...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), reflect.TypeOf(parser.NewRawHTMLParser()))...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithASTTransformers(util.Prioritized(imagesAsLinks{}, 0)),
	)
	tables := extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))
	return goldmark.New(
		goldmark.WithParser(textOnly),
		goldmark.WithExtensions(tables, extension.Strikethrough, extension.Linkify, extension.TaskList),
		goldmark.WithRendererOptions(markup.WithHardWraps()),
	)
})

func without(parsers []util.PrioritizedValue, unwanted reflect.Type) []util.PrioritizedValue {
	return slices.DeleteFunc(parsers, func(p util.PrioritizedValue) bool { return reflect.TypeOf(p.Value) == unwanted })
}

// imagesAsLinks is a parser.ASTTransformer.
type imagesAsLinks struct{}

func (imagesAsLinks) Transform(document *ast.Document, _ text.Reader, _ parser.Context) {
	var images []*ast.Image
	_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) { // it has no error to pass on
		if image, isImage := node.(*ast.Image); isImage && isEntering {
			images = append(images, image)
		}
		return ast.WalkContinue, nil
	})
	for _, image := range images {
		link := ast.NewLink()
		link.Destination = image.Destination
		link.AppendChild(link, ast.NewString([]byte("🖼 ")))
		for image.HasChildren() {
			link.AppendChild(link, image.FirstChild())
		}
		image.Parent().ReplaceChild(image.Parent(), image, link)
	}
}

// sanitiser allows what Markdown makes, and links only to the web and to mail.
var sanitiser = sync.OnceValue(func() *bluemonday.Policy {
	policy := bluemonday.NewPolicy()
	policy.AllowElements("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code",
		"em", "strong", "del", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("align").Matching(bluemonday.CellAlign).OnElements("th", "td")
	policy.AllowAttrs("type").Matching(regexp.MustCompile(`^checkbox$`)).OnElements("input")
	policy.AllowAttrs("checked", "disabled").OnElements("input")
	policy.AllowAttrs("href").OnElements("a")
	policy.AllowURLSchemes("http", "https", "mailto")
	policy.RequireNoReferrerOnLinks(true)
	policy.AddTargetBlankToFullyQualifiedLinks(true)
	return policy
})
