package render

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	extast "github.com/yuin/goldmark/extension/ast"
	mdtext "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/botmux/botmux/internal/chat"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil { // the command line can still choose another
		panic(err)
	}
	os.Exit(m.Run())
}

var english = New("en", time.UTC)

func answer(markdown string) chat.Reply {
	return chat.Reply{Blocks: []chat.Block{{Markdown: markdown}}}
}

var fragments = []string{
	"\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "word", "另一个句子。", "😀", "\xff", "\x00", "\u2028", `"`, `\`, "&", "&lt;",
	"`", "``", "```", "\n```\n", "\n```c++\n", "\n~~~\n", "\n````md title\n", "\n  ```go\n", "\n> ```\n", "\n- ```\n",
	"\n- ", "\n1. ", "\n    - ", "\n> ", "\n# ", "\n---\n", "\n===\n", "*", "**", "_", "~~", "|", "-", ":",
	"\n| a | b |\n|---|:-:|\n", "| `c|d` | e |\n", "\n\nx | y\n-|-\n", "\n> | q |\n> |---|\n",
	"<", ">", "<at id=all></at>", `<at user_id="all">`, "<AT\nid=all>", "<person id=ou_x>", "<font color=red>", "<!--", "<div>", "at id=all>", "@_all",
	"!", "[", "]", "(", ")", "![plot](./out.png)", "![x][r]", "\n[r]: ./a.png\n", "[doc](https://a.example/b)", "[f](file:///etc)",
	"http://localhost:3000", "https://", "&reg", "{id}", "](https://a.example/飞书",
	"<https://a.example>", "<mailto:ann@b.example>", "ann@b.example", "13812345678",
}

func anyMarkdown(maxRun int) *rapid.Generator[string] {
	short := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 12), func(s []string) string { return strings.Join(s, "") })
	run := rapid.Custom(func(t *rapid.T) string {
		s := short.Draw(t, "text")
		return strings.Repeat(s, 1+rapid.SampledFrom([]int{0, 0, 0, maxRun / 20, maxRun}).Draw(t, "bytes")/len(s))
	})
	return rapid.Map(rapid.SliceOfN(run, 1, 8), func(s []string) string { return strings.Join(s, "") })
}

func TestAnyShortMarkdownIsShownWholeAndInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			checkAnswer(t, anyMarkdown(0).Draw(t, "markdown"))
		}
	})
}

func TestAnyLongMarkdownIsShownWholeAndInert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkAnswer(t, anyMarkdown(12000).Draw(t, "markdown")) })
}

func FuzzMarkdown(f *testing.F) {
	for run := range slices.Chunk(fragments, 8) {
		f.Add(strings.Join(run, ""))
	}
	f.Add("a\n    - \nb\n" + strings.Repeat("\n| a |\n|---|\n", 3)) // a lone dash can make a fourth table
	f.Add(strings.Repeat("```\n", 400))                             // as plain text, each block would be two elements
	f.Add(strings.Repeat("<https://a.example>", 1300))              // longer as plain text than escaped
	f.Fuzz(func(t *testing.T, markdown string) { checkAnswer(t, markdown) })
}

type failer interface{ Fatalf(string, ...any) }

// checkAnswer holds an answer's parts, in every form, to all that the package promises.
func checkAnswer(t failer, markdown string) {
	var cards, texts, file string
	for _, part := range english.Parts(answer(markdown)) {
		if part.Forms[0] == FormFile {
			file = part.In(FormFile, false).Upload.Text
			continue
		}
		card := part.In(FormCard, false).Body
		checkSize(t, card)
		cards += checkCard(t, card)
		checkCard(t, part.In(FormCard, true).Body)
		texts += checkText(t, part.In(FormText, false).Body)
		checkText(t, part.In(FormText, true).Body)
	}
	if file != markdown && (!keepsLetters(cards, markdown) || !keepsLetters(texts, markdown)) {
		t.Fatalf("text is lost or out of order:\n%.500q\n%.500q", cards, texts)
	}
	patch := english.Patch(answer(markdown))
	for _, form := range patch.Forms {
		card := patch.In(form, false).Body
		checkSize(t, card)
		checkCard(t, card)
	}
}

var percentRun = regexp.MustCompile(`(%[0-9A-F]{2})+`)

// keepsLetters counts a letter that is percent-encoded in an address as kept.
func keepsLetters(shown, written string) bool {
	shown = percentRun.ReplaceAllStringFunc(shown, func(run string) string {
		decoded, _ := url.PathUnescape(run) // the pattern admits only valid escapes
		return run + decoded
	})
	for _, c := range strings.ToValidUTF8(written, " ") {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			var found bool
			if _, shown, found = strings.Cut(shown, string(c)); !found {
				return false
			}
		}
	}
	return true
}

var liveTag = regexp.MustCompile(`(?i)<\s*(at|person)\b`)

func checkSize(t failer, card chat.Body) {
	if size, elements := wireSize(card.Content), strings.Count(card.Content, `"tag":`); size > maxBody || elements > 200 {
		t.Fatalf("a card has %d bytes and %d elements", size, elements)
	}
}

// sentContent is a card or a text message. It does not use the package's own types, so that it checks their keys.
type sentContent struct {
	Text   string `json:"text"`
	Config struct {
		Summary struct {
			Content string `json:"content"`
		} `json:"summary"`
	} `json:"config"`
	Body struct {
		Elements []struct {
			Tag     string `json:"tag"`
			Content string `json:"content"`
			Text    struct {
				Content string `json:"content"`
			} `json:"text"`
		} `json:"elements"`
	} `json:"body"`
}

func decodeBody(t failer, body chat.Body) sentContent {
	var content sentContent
	if err := json.Unmarshal([]byte(body.Content), &content); err != nil {
		t.Fatalf("%v in %.500q", err, body.Content)
	}
	return content
}

func checkText(t failer, body chat.Body) string {
	text := decodeBody(t, body).Text
	if text == "" || liveTag.MatchString(text) || strings.Contains(text, "@_all") || wireSize(body.Content) > 150_000 {
		t.Fatalf("a text of %d bytes is empty, too long or live: %.500q", len(text), text)
	}
	return text
}

// checkCard returns the card's text.
func checkCard(t failer, card chat.Body) string {
	var shown strings.Builder
	tables := 0
	content := decodeBody(t, card)
	for _, e := range content.Body.Elements {
		shown.WriteString(e.Text.Content + e.Content + "¶")
		if e.Tag == "markdown" {
			tables += checkMarkdown(t, e.Content)
		}
	}
	if tables > 3 || liveTag.MatchString(shown.String()+content.Config.Summary.Content) {
		t.Fatalf("a card with %d tables has too many or is live: %.500q", tables, shown.String())
	}
	return shown.String()
}

// fullParser, unlike the package's own, knows all of CommonMark, and tables.
var fullParser = goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()

// checkMarkdown counts the tables of one element.
func checkMarkdown(t failer, markdown string) (tables int) {
	const after = "after"
	src := []byte(markdown + "\n\n" + after)
	doc := fullParser.Parse(mdtext.NewReader(src))
	if last := doc.LastChild(); last.Kind() != ast.KindParagraph || string(last.Lines().Value(src)) != after {
		t.Fatalf("a fence is left open: %.500q", markdown)
	}
	_ = ast.Walk(doc, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Image, *ast.AutoLink:
			t.Fatalf("%s in %.500q", n.Kind(), markdown)
		case *ast.Link:
			if !strings.HasPrefix(string(n.Destination), "http") {
				t.Fatalf("a link to %q in %.500q", n.Destination, markdown)
			}
		case *extast.Table:
			if entering {
				tables++
			}
		}
		return ast.WalkContinue, nil
	})
	return tables
}
