package demopage

import (
	"encoding/json"
	"html/template"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/botmux/botmux/internal/chat"
)

// card has the parts of Lark's card JSON that botmux uses.
type card struct {
	Header struct {
		Template string
		Title    plainText
	}
	Body struct{ Elements []element }
}

type plainText struct {
	Content string
	Size    string `json:"text_size"`
}

// element is any component of a card. Its Tag says which of the other fields apply.
type element struct {
	Tag         string
	Content     string
	Name        string
	Type        string
	Text        plainText
	Placeholder plainText
	Header      struct{ Title plainText }
	Behaviors   []behavior
	Options     []option
	Columns     []element
	Elements    []element
}

// behavior holds the value that a button sends when it is pressed.
type behavior struct {
	Value struct{ Card, Choice string }
}

type option struct {
	Text  plainText
	Value string
}

// personTag is how a card names or mentions someone.
var personTag = regexp.MustCompile(`<(?:person id='|at id=)([\w-]+)[^>]*></(?:person|at)>`)

func (p *Page) nameInTag(tag string) string {
	return "@" + p.sim.Name(chat.UserID(personTag.FindStringSubmatch(tag)[1]))
}

// decodeCard returns nil for a body that is not a readable card.
func decodeCard(body chat.Body) *card {
	if body.Type != chat.BodyCard {
		return nil
	}
	// Zero-width spaces are removed, because they would be copied along with the code that has them.
	content := strings.ReplaceAll(body.Content, "\u200b", "")

	var c card
	if err := json.Unmarshal([]byte(content), &c); err != nil {
		return nil
	}
	return &c
}

// markdownParser has none of goldmark's parsers for HTML, which therefore stays text.
// The numbers give the order in which the parsers are tried.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 1),
		util.Prioritized(parser.NewThematicBreakParser(), 2),
		util.Prioritized(parser.NewListParser(), 3),
		util.Prioritized(parser.NewListItemParser(), 4),
		util.Prioritized(parser.NewCodeBlockParser(), 5),
		util.Prioritized(parser.NewATXHeadingParser(), 6),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 7),
		util.Prioritized(parser.NewBlockquoteParser(), 8),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 1),
		util.Prioritized(parser.NewLinkParser(), 2),
		util.Prioritized(parser.NewEmphasisParser(), 3),
	),
)

var markdown = goldmark.New(
	goldmark.WithParser(markdownParser),
	goldmark.WithExtensions(
		// Cells are aligned by an attribute, because the page's content security policy forbids inline styles.
		extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.Strikethrough,
	),
)

// markdownToHTML returns HTML that the template need not escape: goldmark escapes
// all of the text, and leaves out the address of a link that could run a script.
func (p *Page) markdownToHTML(source string) (template.HTML, error) {
	source = personTag.ReplaceAllStringFunc(source, p.nameInTag)
	var html strings.Builder
	err := markdown.Convert([]byte(source), &html)
	return template.HTML(html.String()), err
}
