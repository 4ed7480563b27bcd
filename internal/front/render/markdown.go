package render

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Neither parser knows HTML or link definitions, which are shown as text. Nor do
// they know links, emphasis or tables: goldmark can take quadratic time over those,
// and a pattern finds all that is needed of them.
var (
	blockParser = parser.NewParser(withBlocks(util.Prioritized(parser.NewFencedCodeBlockParser(), 700)))
	proseParser = parser.NewParser(withBlocks(),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100)))
)

func withBlocks(more ...util.PrioritizedValue) parser.Option {
	return parser.WithBlockParsers(append(more,
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	)...)
}

// walk visits the nodes of src in order.
func walk(p parser.Parser, src []byte, visit func(ast.Node)) {
	_ = ast.Walk(p.Parse(mdtext.NewReader(src)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			visit(n)
		}
		return ast.WalkContinue, nil
	})
}

var (
	newlines     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	language     = regexp.MustCompile(`^[\w+#.-]{0,30}$`)
	closingFence = regexp.MustCompile("^[ \t>]*(`{3,}|~{3,})[ \t]*\n")
	deepNesting  = regexp.MustCompile(`^([ \t]*(>|[-+*][ \t]|\d+[.)][ \t])){33}|^[ \t]{128,}([-+*]|\d+[.)])[ \t]`)
)

// divide takes Markdown apart into prose, tables and code. Code is lifted out of
// lists and quotes, since Lark sees a fence only in the first column.
func divide(markdown string) []piece {
	d := divider{src: strings.TrimSuffix(newlines.Replace(markdown), "\n") + "\n"}
	for line := range strings.Lines(d.src) {
		if len(line) > 32 && deepNesting.MatchString(line) { // slow to parse, and no phone could indent it
			return []piece{{kind: kindCode, text: d.src}}
		}
	}
	src := []byte(d.src)
	walk(blockParser, src, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			d.fenced(n, string(n.Lines().Value(src)))
		case *ast.CodeBlock:
			d.proseUpTo(n.Lines().At(0).Start)
			d.pieces = append(d.pieces, piece{kind: kindCode, text: string(n.Lines().Value(src))})
			d.done = max(d.done, end(n))
		case *ast.Paragraph:
			if row := delimiterRow(n, d.src); row > 0 && n.Parent().Kind() == ast.KindDocument {
				d.table(n, row)
			}
		}
	})
	d.proseUpTo(len(d.src))
	return d.pieces
}

type divider struct {
	src    string // ends in a newline
	done   int    // how much of src the pieces cover
	pieces []piece
}

func (d *divider) proseUpTo(stop int) {
	if stop <= d.done {
		return
	}
	if s := d.src[d.done:stop]; strings.Trim(s, " \t\n>") != "" {
		d.pieces = append(d.pieces, piece{kind: kindProse, text: outdent(s)})
	}
	d.done = stop
}

func (d *divider) fenced(n *ast.FencedCodeBlock, code string) {
	start := d.lineStart(min(n.Pos(), len(d.src)-1))
	line, _, _ := strings.Cut(d.src[start:], "\n")
	fence := max(strings.IndexAny(line, "`~"), 0)
	d.proseUpTo(start + fence)
	info := strings.TrimSpace(strings.TrimLeft(line[fence:], "`~"))
	if !language.MatchString(info) {
		d.pieces = append(d.pieces, piece{kind: kindPlain, text: info})
		info = ""
	}
	d.pieces = append(d.pieces, piece{kind: kindCode, text: code, language: info})
	d.done = max(start+len(line)+1, end(n))
	d.done += len(closingFence.FindString(d.src[d.done:]))
}

func (d *divider) table(n ast.Node, row int) {
	start := d.lineStart(n.Lines().At(row - 1).Start)
	d.proseUpTo(start)
	d.pieces = append(d.pieces, piece{
		kind: kindProse,
		text: d.src[start:end(n)],
		head: strings.TrimRight(d.src[start:n.Lines().At(row).Stop], "\n") + "\n",
	})
	d.done = end(n)
}

func (d *divider) lineStart(pos int) int { return strings.LastIndexByte(d.src[:pos], '\n') + 1 }

// end is where the last line of a block stops, or 0 if it has none.
func end(n ast.Node) int {
	if lines := n.Lines(); lines.Len() > 0 {
		return lines.At(lines.Len() - 1).Stop
	}
	return 0
}

// delimiterRow finds the line, such as |---|:-:|, that makes a paragraph a table, or that
// a lax parser could take so. It is 0 if there is none.
func delimiterRow(paragraph ast.Node, src string) int {
	for i := 1; i < paragraph.Lines().Len(); i++ {
		at := paragraph.Lines().At(i)
		line := src[at.Start:at.Stop]
		if strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "-") {
			return i
		}
	}
	return 0
}

// outdent drops leading blank lines and moves the lines that continue a list item
// to the margin: parted from their item, they would turn into code.
func outdent(s string) string {
	text := len(s) - len(strings.TrimLeft(s, " \t\n"))
	start := strings.LastIndexByte(s[:text], '\n') + 1
	indent := s[start:text]
	if indent == "" {
		return s[start:]
	}
	var b strings.Builder
	for line := range strings.Lines(s[start:]) {
		for line != "\n" && !strings.HasPrefix(line, indent) {
			indent = indent[:len(indent)-1]
		}
		b.WriteString(strings.TrimPrefix(line, indent))
	}
	return b.String()
}
