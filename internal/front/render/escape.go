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
	// larkTag finds the tags that are Lark's own. Code and plain text should leave
	// them inert anyway; they are broken in case a client does not. HTML's tags
	// are left whole there, so that code can be copied.
	larkTag = regexp.MustCompile(`(?i)<\s*/?\s*(at|person|text_tag|number_tag|local_datetime|raw)\b`)
	// textMarkup finds what else a text message obeys.
	textMarkup = regexp.MustCompile(`(?i)</?[abisu][\s>]|@_all`)

	webTarget = regexp.MustCompile("^\\]\\(https?://[^\\s()<`\\\\]+(\\([^\\s()<`\\\\]*\\)[^\\s()<`\\\\]*)?( \"[^\"<`\n(]*\")?\\)")
	autolink  = regexp.MustCompile(`^<(https?://[\w./?=&%#:+@-]+)>`)
	image     = regexp.MustCompile(`^!\[[^\[\]\n]*\]\(`)
)

func breakAll(s string, markup *regexp.Regexp) string {
	return markup.ReplaceAllStringFunc(s, func(m string) string { return m[:1] + zeroWidthSpace + m[1:] })
}

// defuse breaks Lark's tags where an entity would be shown as it is written.
func defuse(s string) string { return breakAll(s, larkTag) }

func entity(c byte) string { return "&#" + strconv.Itoa(int(c)) + ";" }

// literal is the Markdown that shows s as it is.
func literal(s string) string {
	var b strings.Builder
	for _, c := range []byte(newlines.Replace(s)) {
		switch {
		case c == '\n':
			b.WriteString("  \n")
		case strings.IndexByte("\\`*_[]<>#+-=!|~&:", c) >= 0:
			b.WriteString(entity(c))
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// fence wraps code in more backticks than it holds in a row.
func fence(code, language string) string {
	length, run := 3, 0
	for _, c := range []byte(code) {
		if run++; c != '`' {
			run = 0
		}
		length = max(length, run+1)
	}
	ticks := strings.Repeat("`", length)
	return ticks + language + "\n" + strings.TrimSuffix(code, "\n") + "\n" + ticks
}

// codeSpan is inline code, with its backticks.
type codeSpan struct {
	stop    int
	inTable bool
}

// escapeProse makes Markdown safe for a card, and counts its tables. It runs after
// splitting, on exactly what Lark will parse. What comes out has no tag, fence,
// image or link definition, and links only to the web. Every backtick that is left
// belongs to a code span on one line, so Lark cannot see code anywhere else.
func escapeProse(s string) (escaped string, tables int) {
	s = strings.TrimRight(s, " \t\n")
	spans := map[int]codeSpan{} // by start
	softBreaks := map[int]bool{}
	inTable := false
	walk(proseParser, []byte(s), func(n ast.Node) {
		switch n.Kind() {
		case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
			lines, row := n.Lines().Len(), delimiterRow(n, s)
			if inTable = row > 0; inTable {
				tables++
				lines = row - 1
			}
			for i := range lines - 1 {
				softBreaks[n.Lines().At(i).Stop-1] = true
			}
		case ast.KindCodeSpan:
			if start, stop, ok := oneLineSpan(n, s); ok {
				spans[start] = codeSpan{stop, inTable}
			}
		}
	})

	var b strings.Builder
	for i := 0; i < len(s); {
		if span, ok := spans[i]; ok {
			code := defuse(s[i:span.stop])
			if span.inTable {
				code = cellPipes.Replace(code)
			}
			b.WriteString(code)
			i = span.stop
			continue
		}
		if s[i] == '\n' && softBreaks[i] && s[i-1] != '\\' {
			b.WriteString("  ") // Lark may ignore a lone newline
		}
		out, n := escapeNext(s[i:])
		b.WriteString(out)
		i += n
	}
	return b.String(), tables
}

// cellPipes keeps a code span within its table cell.
var cellPipes = strings.NewReplacer(`\|`, `\|`, `|`, `\|`)

func oneLineSpan(n ast.Node, s string) (start, stop int, ok bool) {
	inner, ok := n.FirstChild().(*ast.Text)
	if !ok || n.ChildCount() > 1 {
		return 0, 0, false
	}
	closing := strings.TrimPrefix(s[inner.Segment.Stop:], " ")
	after := strings.TrimLeft(closing, "`")
	ticks := closing[:len(closing)-len(after)]
	before, ok := strings.CutSuffix(strings.TrimSuffix(s[:inner.Segment.Start], " "), ticks)
	start, stop = len(before), len(s)-len(after)
	return start, stop, ok && ticks != "" && !strings.Contains(s[start:stop], "\n")
}

// escapeNext escapes the start of s, which is not code, and says how many bytes that took.
func escapeNext(s string) (string, int) {
	switch c := s[0]; {
	case c == '\\' && len(s) > 1 && util.IsPunct(s[1]):
		if strings.IndexByte("<`![]~", s[1]) >= 0 {
			return entity(s[1]), 2
		}
		return s[:2], 2
	case c == '<':
		if m := autolink.FindStringSubmatch(s); m != nil {
			return m[1] + " ", len(m[0])
		}
		return entity(c), 1
	case c == '!' && image.MatchString(s):
		return "🖼 ", 1
	case c == '`', strings.HasPrefix(s, "!["), strings.HasPrefix(s, "~~~"):
		return entity(c), 1
	case strings.HasPrefix(s, "]:"), strings.HasPrefix(s, "](") && !webTarget.MatchString(s):
		return "]" + entity(s[1]), 2
	}
	return s[:1], 1
}

var (
	mailAddress = regexp.MustCompile(`([\w+-])@([\w-]+\.\w)`)
	phoneNumber = regexp.MustCompile(`\+\d[\d -]{6,16}\d|\b1[3-9]\d{9}\b|\b\d{3,4}[ -]\d{3,4}[ -]\d{4}\b|\b0\d{2,3}-\d{7,8}\b`)
	digit       = regexp.MustCompile(`\d`)
)

// mask hides what Lark's data-leak audit looks for: ann[at]b.example, 138xxxxxx78.
func mask(s string) string {
	s = mailAddress.ReplaceAllString(s, "${1}[at]${2}")
	return phoneNumber.ReplaceAllStringFunc(s, func(m string) string {
		return m[:3] + digit.ReplaceAllString(m[3:len(m)-2], "x") + m[len(m)-2:]
	})
}
