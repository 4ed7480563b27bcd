package render

import (
	"fmt"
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
	// blockParser finds the code blocks and tables in a reply.
	blockParser = parser.NewParser(withBlocks(util.Prioritized(parser.NewFencedCodeBlockParser(), 700)))
	// proseParser finds the paragraphs and code spans in a piece of prose.
	proseParser = parser.NewParser(withBlocks(),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100)))
)

// withBlocks returns the block parsers that both parsers share, and more. The priorities are goldmark's defaults.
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
	unixNewlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// languageName matches what is safe to repeat after an opening fence.
	languageName = regexp.MustCompile(`^[\w+#.-]{0,30}$`)
	closingFence = regexp.MustCompile("^[ \t>]*(`{3,}|~{3,})[ \t]*\n")
)

// Markdown that nests deeper than this is shown as code. It is slow to parse, and no phone could indent it.
const (
	maxNesting     = 32
	spacesPerLevel = 4
)

// deepNesting matches a line that opens too many quotes and lists, or is a list item that is indented too far.
var deepNesting = regexp.MustCompile(
	fmt.Sprintf(`^([ \t]*(>|[-+*][ \t]|\d+[.)][ \t])){%d}`, maxNesting+1) + "|" +
		fmt.Sprintf(`^[ \t]{%d,}([-+*]|\d+[.)])[ \t]`, maxNesting*spacesPerLevel),
)

func nestsTooDeeply(markdown string) bool {
	for line := range strings.Lines(markdown) {
		if len(line) > maxNesting && deepNesting.MatchString(line) {
			return true
		}
	}
	return false
}

// splitMarkdown takes Markdown apart into prose, tables and code. Code is lifted out
// of lists and quotes, since Lark sees a fence only in the first column.
func splitMarkdown(markdown string) []piece {
	markdown = strings.TrimSuffix(unixNewlines.Replace(markdown), "\n") + "\n"
	if nestsTooDeeply(markdown) {
		return []piece{{kind: kindCode, text: markdown}}
	}
	s := splitter{src: markdown}
	src := []byte(markdown)
	walk(blockParser, src, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock:
			s.addFencedCode(n, string(n.Lines().Value(src)))
		case *ast.CodeBlock:
			s.addIndentedCode(n, string(n.Lines().Value(src)))
		case *ast.Paragraph:
			delimiter := delimiterRow(n, markdown)
			isTopLevel := n.Parent().Kind() == ast.KindDocument
			if delimiter > 0 && isTopLevel {
				s.addTable(n, delimiter)
			}
		}
	})
	s.addProseUpTo(len(markdown))
	return s.pieces
}

// splitter is the state of splitMarkdown. Whatever lies between code blocks and tables becomes prose.
type splitter struct {
	src    string // ends in a newline
	done   int    // how many bytes of src the pieces cover
	pieces []piece
}

func (s *splitter) addProseUpTo(stop int) {
	if stop <= s.done {
		return
	}
	prose := s.src[s.done:stop]
	if strings.Trim(prose, " \t\n>") != "" {
		s.pieces = append(s.pieces, piece{kind: kindProse, text: outdent(prose)})
	}
	s.done = stop
}

func (s *splitter) addFencedCode(n *ast.FencedCodeBlock, code string) {
	lineStart := s.lineStart(min(n.Pos(), len(s.src)-1))
	openingLine, _, _ := strings.Cut(s.src[lineStart:], "\n")
	fenceColumn := max(strings.IndexAny(openingLine, "`~"), 0)
	s.addProseUpTo(lineStart + fenceColumn)

	language := strings.TrimSpace(strings.TrimLeft(openingLine[fenceColumn:], "`~"))
	if !languageName.MatchString(language) {
		// Something else follows the fence, such as a file name. It is shown above the code.
		s.pieces = append(s.pieces, piece{kind: kindPlain, text: language})
		language = ""
	}
	s.pieces = append(s.pieces, piece{kind: kindCode, text: code, language: language})

	afterOpeningLine := lineStart + len(openingLine) + len("\n")
	s.done = max(afterOpeningLine, blockEnd(n))
	s.done += len(closingFence.FindString(s.src[s.done:]))
}

func (s *splitter) addIndentedCode(n *ast.CodeBlock, code string) {
	s.addProseUpTo(n.Lines().At(0).Start)
	s.pieces = append(s.pieces, piece{kind: kindCode, text: code})
	s.done = max(s.done, blockEnd(n))
}

// addTable adds the table in a paragraph. It starts one line above its delimiter row, and ends with the paragraph.
func (s *splitter) addTable(paragraph ast.Node, delimiter int) {
	start := s.lineStart(paragraph.Lines().At(delimiter - 1).Start)
	headEnd := paragraph.Lines().At(delimiter).Stop
	s.addProseUpTo(start)
	s.pieces = append(s.pieces, piece{
		kind:      kindProse,
		text:      s.src[start:blockEnd(paragraph)],
		tableHead: strings.TrimRight(s.src[start:headEnd], "\n") + "\n",
	})
	s.done = blockEnd(paragraph)
}

func (s *splitter) lineStart(pos int) int { return strings.LastIndexByte(s.src[:pos], '\n') + 1 }

// blockEnd returns where the last line of a block stops, or 0 if it has none.
func blockEnd(n ast.Node) int {
	lines := n.Lines()
	if lines.Len() == 0 {
		return 0
	}
	return lines.At(lines.Len() - 1).Stop
}

// delimiterRow returns the index of the line, such as |---|:-:|, that makes a paragraph a table, or 0 if there
// is none. It accepts more than Markdown does, in case Lark's parser does too.
func delimiterRow(paragraph ast.Node, src string) int {
	for i := 1; i < paragraph.Lines().Len(); i++ {
		segment := paragraph.Lines().At(i)
		line := src[segment.Start:segment.Stop]
		if strings.Trim(line, "|-: \t\n") == "" && strings.Contains(line, "-") {
			return i
		}
	}
	return 0
}

// outdent drops leading blank lines, and moves the indented lines at the start of s to the margin.
// Such lines continue a list item in the piece before, and without that item Lark would take them for code.
func outdent(s string) string {
	textStart := len(s) - len(strings.TrimLeft(s, " \t\n"))
	lineStart := strings.LastIndexByte(s[:textStart], '\n') + 1
	indent := s[lineStart:textStart]
	if indent == "" {
		return s[lineStart:]
	}
	var b strings.Builder
	for line := range strings.Lines(s[lineStart:]) {
		// A line with less indentation shortens the indent for all the lines after it.
		for line != "\n" && !strings.HasPrefix(line, indent) {
			indent = indent[:len(indent)-1]
		}
		b.WriteString(strings.TrimPrefix(line, indent))
	}
	return b.String()
}
