package render

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

const zeroWidthSpace = "\u200b"

var (
	// larkTag matches the start of the tags that are Lark's own. Lark should ignore them in code and in plain
	// text, but they are disabled there in case a client does not. HTML's tags are not, so that code can be copied.
	larkTag = regexp.MustCompile(`(?i)<\s*/?\s*(at|person|text_tag|number_tag|local_datetime|raw)\b`)
	// textMarkup matches the other markup that Lark acts on in a text message.
	textMarkup = regexp.MustCompile(`(?i)</?[abisu][\s>]|@_all`)

	// webLinkTarget matches the second half of a link to the web, such as ](https://a.example/x_(y) "title").
	webLinkTarget = regexp.MustCompile(`^\]\(https?://` + urlChar + `+` + urlParentheses + `?` + linkTitle + `?\)`)
	// autolink matches a link such as <https://a.example>, and captures its address.
	autolink = regexp.MustCompile(`^<(https?://[\w./?=&%#:+@-]+)>`)
	// imageStart matches an image up to its address: ![label](
	imageStart = regexp.MustCompile(`^!\[[^\[\]\n]*\]\(`)
)

// The parts of webLinkTarget.
const (
	urlChar        = "[^\\s()<`\\\\]"
	urlParentheses = `(\(` + urlChar + `*\)` + urlChar + `*)`
	linkTitle      = "( \"[^\"<`\n(]*\")"
)

// disableMarkup puts a zero-width space after the first character of every match.
func disableMarkup(s string, markup *regexp.Regexp) string {
	return markup.ReplaceAllStringFunc(s, func(match string) string { return match[:1] + zeroWidthSpace + match[1:] })
}

// disableLarkTags is for code and plain text, where Lark would show an entity as it is written.
func disableLarkTags(s string) string { return disableMarkup(s, larkTag) }

// entity returns the HTML entity for c, which is how Lark's Markdown escapes a character.
func entity(c byte) string { return "&#" + strconv.Itoa(int(c)) + ";" }

// markdownPunctuation has every character that can mean something in Lark's Markdown.
const markdownPunctuation = "\\`*_[]<>#+-=!|~&:"

// escapeAll returns the Markdown that shows s exactly as it is.
func escapeAll(s string) string {
	var b strings.Builder
	for _, c := range []byte(unixNewlines.Replace(s)) {
		switch {
		case c == '\n':
			b.WriteString("  \n")
		case strings.IndexByte(markdownPunctuation, c) >= 0:
			b.WriteString(entity(c))
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// proseLayout is what escapeProse has to know about a text. All positions are byte offsets.
type proseLayout struct {
	codeSpans  map[int]codeSpan // by the position of the opening backtick
	softBreaks map[int]bool     // the newlines that are inside a paragraph
	tables     int
}

// codeSpan is inline code, including its backticks.
type codeSpan struct {
	stop    int
	inTable bool
}

func parseProse(s string) proseLayout {
	layout := proseLayout{codeSpans: map[int]codeSpan{}, softBreaks: map[int]bool{}}
	inTable := false // whether the latest paragraph has a table
	walk(proseParser, []byte(s), func(n ast.Node) {
		switch n.Kind() {
		case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
			proseLines := n.Lines().Len()
			delimiter := delimiterRow(n, s)
			inTable = delimiter > 0
			if inTable {
				layout.tables++
				proseLines = delimiter - 1 // The table starts with the line before its delimiter row.
			}
			for i := range proseLines - 1 {
				layout.softBreaks[n.Lines().At(i).Stop-1] = true
			}
		case ast.KindCodeSpan:
			if start, stop, ok := oneLineSpan(n, s); ok {
				layout.codeSpans[start] = codeSpan{stop: stop, inTable: inTable}
			}
		}
	})
	return layout
}

// escapeProse makes Markdown safe for a card, and counts its tables. It runs after
// splitting, on exactly what Lark will parse. What comes out has no tag, fence,
// image or link definition, and links only to the web. Every backtick that is left
// belongs to a code span on one line, so Lark cannot see code anywhere else.
func escapeProse(s string) (escaped string, tables int) {
	s = strings.TrimRight(s, " \t\n")
	layout := parseProse(s)
	var b strings.Builder
	for i := 0; i < len(s); {
		if span, ok := layout.codeSpans[i]; ok {
			code := disableLarkTags(s[i:span.stop])
			if span.inTable {
				code = pipeEscaper.Replace(code)
			}
			b.WriteString(code)
			i = span.stop
			continue
		}
		isSoftBreak := s[i] == '\n' && layout.softBreaks[i]
		if isSoftBreak && s[i-1] != '\\' {
			b.WriteString("  ") // Lark may ignore a lone newline. Two spaces, like a backslash, make it a line break.
		}
		replacement, length := escapeNext(s[i:])
		b.WriteString(replacement)
		i += length
	}
	return b.String(), layout.tables
}

// pipeEscaper escapes the pipes that are not escaped yet, so that a code span stays within its table cell.
var pipeEscaper = strings.NewReplacer(`\|`, `\|`, `|`, `\|`)

// oneLineSpan finds a code span in s, including its backticks. The parser gives only the position of the
// code, without the backticks and without one optional space on each side. It reports false unless the
// span is on one line.
func oneLineSpan(span ast.Node, s string) (start, stop int, ok bool) {
	code, isText := span.FirstChild().(*ast.Text)
	if !isText || span.ChildCount() > 1 {
		return 0, 0, false
	}
	fromClosing := strings.TrimPrefix(s[code.Segment.Stop:], " ")
	afterSpan := strings.TrimLeft(fromClosing, "`")
	backticks := fromClosing[:len(fromClosing)-len(afterSpan)]
	throughOpening := strings.TrimSuffix(s[:code.Segment.Start], " ")
	beforeSpan, opensAlike := strings.CutSuffix(throughOpening, backticks)
	if backticks == "" || !opensAlike {
		return 0, 0, false
	}
	start = len(beforeSpan)
	stop = len(s) - len(afterSpan)
	return start, stop, !strings.Contains(s[start:stop], "\n")
}

// unsafeAfterBackslash has the characters for which a backslash is not trusted as an escape.
const unsafeAfterBackslash = "<`![]~"

// escapeNext escapes the start of s, which is not code. It returns the replacement for the first length bytes.
func escapeNext(s string) (replacement string, length int) {
	c := s[0]
	isBackslashEscape := c == '\\' && len(s) > 1 && util.IsPunct(s[1])
	isLinkDefinition := strings.HasPrefix(s, "]:")
	isLinkTarget := strings.HasPrefix(s, "](")
	switch {
	case isBackslashEscape:
		if strings.IndexByte(unsafeAfterBackslash, s[1]) >= 0 {
			return entity(s[1]), 2
		}
		return s[:2], 2
	case c == '<':
		if match := autolink.FindStringSubmatch(s); match != nil {
			address, length := escapeAddress(match[1])
			return address + match[1][length:] + " ", len(match[0])
		}
		return entity(c), 1
	case c == '!' && imageStart.MatchString(s):
		return "🖼 ", 1 // Without its exclamation mark the image is a link.
	case c == '`', strings.HasPrefix(s, "!["), strings.HasPrefix(s, "~~~"):
		return entity(c), 1
	case isLinkTarget && webLinkTarget.MatchString(s):
		return escapeTarget(s)
	case isLinkDefinition, isLinkTarget:
		return "]" + entity(s[1]), 2
	case (c == 'h' || c == 'H') && bareAddress.MatchString(s):
		return escapeAddress(s)
	case c == '&' && startsWithLooseEntity(s):
		return entity(c), 1
	default:
		return s[:1], 1
	}
}

var (
	mailAddress = regexp.MustCompile(`([\w+-])@([\w-]+\.\w)`)
	phoneNumber = regexp.MustCompile(strings.Join([]string{
		`\+\d[\d -]{6,16}\d`,              // international: +86 138 1234 5678
		`\b1[3-9]\d{9}\b`,                 // a Chinese mobile: 13812345678
		`\b\d{3,4}[ -]\d{3,4}[ -]\d{4}\b`, // in three groups: 138-1234-5678
		`\b0\d{2,3}-\d{7,8}\b`,            // a Chinese landline: 010-12345678
	}, "|"))
	digit = regexp.MustCompile(`\d`)
)

// How many characters of a masked phone number stay readable.
const (
	readablePrefix = 3
	readableSuffix = 2
)

// mask hides what Lark's data-leak audit looks for: ann[at]b.example, 138xxxxxx78.
func mask(s string) string {
	s = mailAddress.ReplaceAllString(s, "${1}[at]${2}")
	return phoneNumber.ReplaceAllStringFunc(s, func(number string) string {
		suffixStart := len(number) - readableSuffix
		hidden := digit.ReplaceAllString(number[readablePrefix:suffixStart], "x")
		return number[:readablePrefix] + hidden + number[suffixStart:]
	})
}
