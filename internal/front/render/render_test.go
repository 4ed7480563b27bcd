package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

func TestEverySentenceHasBothLanguagesWithTheSamePlaceholders(t *testing.T) {
	placeholders := func(s string) []string {
		return slices.Compact(slices.Sorted(slices.Values(placeholder.FindAllString(s, -1))))
	}
	for say, sentence := range texts {
		if sentence.en == "" || sentence.zh == "" || !slices.Equal(placeholders(sentence.en), placeholders(sentence.zh)) {
			t.Errorf("%s: %q and %q do not match", say, sentence.en, sentence.zh)
		}
	}
}

// A title is plain text, and other sentences are escaped, so a backtick would be shown as it is.
func TestNoSentenceHasABacktick(t *testing.T) {
	for say, sentence := range texts {
		if strings.Contains(sentence.en+sentence.zh, "`") {
			t.Errorf("%s: %q, %q", say, sentence.en, sentence.zh)
		}
	}
}

func TestACountDoesNotReadLikeANumberedList(t *testing.T) {
	for _, say := range []chat.Say{chat.SaySessionsOutside, chat.SayStillWaiting, chat.SayRunsNext} {
		if said := english.Phrase(say.With(chat.Number(1))); strings.Contains(said, "1. ") {
			t.Errorf("%s: %q", say, said)
		}
	}
}

func TestAPhraseCanBeALink(t *testing.T) {
	link := chat.Arg{Phrase: chat.SayUntitled.With(), Link: "https://a.example/thread"}
	card := New("zh", time.UTC).Parts(chat.Notice(chat.SayVerbatim, link))[0].In(FormCard, false).Body.Content
	if !strings.Contains(card, "[未命名对话](https://a.example/thread)") {
		t.Errorf("the card is %s", card)
	}
}

func TestPhraseFormatsEachKindOfArgument(t *testing.T) {
	chinese := New("zh", time.FixedZone("CST", 8*3600))
	for _, c := range []struct {
		arg    chat.Arg
		en, zh string
	}{
		{chat.Text("{1} <b>"), "{1} <b>", "{1} <b>"},
		{chat.Arg{Time: time.Date(2026, 3, 2, 20, 30, 0, 0, time.UTC)}, "Mon 2 Mar 20:30 UTC", "3月3日 04:30 CST"},
		{chat.Arg{Span: 2*time.Hour + 5*time.Minute + 9*time.Second}, "2 h 5 min", "2 小时 5 分钟"},
		{chat.Arg{Span: -time.Second}, "0 s", "0 秒"},
		{chat.Arg{Phrase: chat.Say("from_a_newer_release").With(chat.Text("x"))}, "from_a_newer_release x", "from_a_newer_release x"},
	} {
		p := chat.SayVerbatim.With(c.arg)
		if en, zh := english.Phrase(p), chinese.Phrase(p); en != c.en || zh != c.zh {
			t.Errorf("got %q and %q, want %q and %q", en, zh, c.en, c.zh)
		}
	}
}

// markdownElements returns the content of the Markdown elements in a part's card.
func markdownElements(t failer, p Part) []string {
	var found []string
	for _, e := range decodeBody(t, p.In(FormCard, false).Body).Body.Elements {
		if e.Tag == "markdown" {
			found = append(found, e.Content)
		}
	}
	return found
}

func TestMarkdownIsRewrittenOnlyWhereLarkNeedsIt(t *testing.T) {
	for written, want := range map[string][]string{
		"## Done\n\n- **a** and `b<c>`\n- [doc](https://a.example/x_(y))": {"## Done\n\n- **a** and `b<c>`\n- [doc](https://a.example/x_(y))"},

		"one\ntwo":                           {"one  \ntwo"},
		"<at id=all></at>":                   {"&#60;at id=all>&#60;/at>"},
		"`<at id=all>`":                      {"`<\u200bat id=all>`"},
		"![plot](./out.png)":                 {"🖼 [plot]&#40;./out.png)"},
		"![plot](https://a.example/p.png)":   {"🖼 [plot](https://a.example/p.png)"},
		"1. Run:\n   ```sh\n   ls\n   ```\n": {"1. Run:", "```sh\nls\n```"},
		"~~~c++\n```\n<div>":                 {"````c++\n```\n<div>\n````"},
	} {
		if got := markdownElements(t, english.Parts(answer(written))[0]); !slices.Equal(got, want) {
			t.Errorf("%q became %q, want %q", written, got, want)
		}
	}
}

func TestWebAddressesAreWrittenSoThatLarkTakesThem(t *testing.T) {
	for written, want := range map[string]string{
		"See https://a.example/x?a=1&b=2.":        "See https://a.example/x?a=1&b=2.",
		"打开http://localhost:3000，然后":              "打开http://localhost:3000 ，然后",
		"**http://localhost:3000**。":              "**http://localhost:3000** 。",
		"`http://localhost:3000，然后`":              "`http://localhost:3000，然后`",
		"https://a.example/?a=1&region=eu&copy=2": "https://a.example/?a=1&%72egion=eu&%63opy=2",
		"<https://a.example/?a&reg=1>":            "https://a.example/?a&%72eg=1 ",
		"[飞书](https://a.example/飞?a&reg=1)，好":     "[飞书](https://a.example/%E9%A3%9E?a&%72eg=1)，好",
		"https://de.example/wiki/Köln":            "https&#58;//de.example/wiki/Köln",
		"https://zh.example/wiki/飞书":              "https&#58;//zh.example/wiki/飞书",
		"https://a.example/s?q=飞书":                "https&#58;//a.example/s?q&#61;飞书",
		"打开http://localhost:3000/查看":              "打开http://localhost:3000/ 查看",
		"见https://a.example/docs/，然后":             "见https://a.example/docs/ ，然后",
		"GET http://host/{id}.":                   "GET http&#58;//host/{id}.",
		"http://localhost:PORT":                   "http&#58;//localhost&#58;PORT",
		"f(&region), R&D &amp; more":              "f(&#38;region), R&D &amp; more",
	} {
		if got := markdownElements(t, english.Parts(answer(written))[0]); !slices.Equal(got, []string{want}) {
			t.Errorf("%q became %q, want %q", written, got, want)
		}
	}
}

func numberedLines(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func TestALongTableRepeatsItsHead(t *testing.T) {
	const head = "| n | name |\n|---|---|\n"
	rows := numberedLines("| %d | a rather long name |", 2000)
	var shown string
	parts := english.Parts(answer(head + rows))
	for i, p := range parts {
		body, ok := strings.CutPrefix(markdownElements(t, p)[0], head)
		if !ok {
			t.Errorf("part %d has no head", i+1)
		}
		shown += body + "\n"
	}
	if len(parts) < 2 || shown != rows {
		t.Errorf("%d parts show %d bytes of %d", len(parts), len(shown), len(rows))
	}
}

func TestAVeryLongAnswerIsAnOpeningAndAFile(t *testing.T) {
	written := numberedLines("line %d", 100_000)
	parts := english.Parts(answer(written))
	if len(parts) != 2 || parts[1].In(FormFile, false).Upload.Text != written {
		t.Fatalf("%d parts, or a file that is not the answer", len(parts))
	}
	if opening := checkCard(t, parts[0].In(FormCard, false).Body); !strings.HasPrefix(opening, "line 0") || !strings.Contains(opening, texts[chat.SayAsFile].en) {
		t.Errorf("opening: %q", opening)
	}
}

func approval(command string) chat.Reply {
	return chat.Reply{
		Title:   chat.Verbatim("Run this?"),
		Blocks:  []chat.Block{{Code: command, Language: "sh"}},
		Buttons: []chat.Button{{Label: chat.Verbatim("Allow"), Card: "k1", Choice: "allow"}},
	}
}

func TestButtonsComeAfterAllThatTheyApprove(t *testing.T) {
	for _, lines := range []int{1, 6000, 100_000} {
		command := numberedLines("echo %d", lines)
		parts := english.Parts(approval(command))
		var shown string
		for i, p := range parts {
			m := p.In(p.Forms[0], false)
			if has := strings.Contains(m.Body.Content, `"value":{"card":"k1","choice":"allow"}`); has != (i == len(parts)-1) {
				t.Errorf("%d lines: part %d of %d has buttons: %v", lines, i+1, len(parts), has)
			}
			if m.Upload != nil {
				shown += m.Upload.Text
				continue
			}
			for _, code := range markdownElements(t, p) {
				shown += strings.TrimSuffix(strings.TrimPrefix(code, "```sh\n"), "```")
			}
		}
		if !strings.Contains(shown, command) {
			t.Errorf("%d lines: the command is not shown whole", lines)
		}
	}
}

func TestAPatchThatIsCutSaysSoAndKeepsItsButtons(t *testing.T) {
	card := english.Patch(approval(numberedLines("echo %d", 6000))).In(FormCard, false).Body
	checkSize(t, card)
	if !strings.Contains(card.Content, wordCut.en) || !strings.Contains(card.Content, `"choice":"allow"`) {
		t.Errorf("the card ends in %s", card.Content[len(card.Content)-500:])
	}
}

func TestOnlyAPersonArgumentBecomesATag(t *testing.T) {
	const tag = "<at id=all></at>"
	reply := approval(tag)
	reply.Title, reply.Buttons[0].Label = chat.Verbatim(tag), chat.Verbatim(tag)
	reply.Fields = []chat.Field{{Name: "pick", Label: chat.Verbatim(tag), Options: []string{tag}}}
	reply.Blocks = append(reply.Blocks,
		chat.Block{Phrase: chat.Verbatim(tag), Buttons: reply.Buttons},
		chat.Block{Phrase: chat.SayVerbatim.With(chat.Arg{Person: "ou_ann"}, chat.Text(tag), chat.Arg{Person: "'>" + tag})})
	p := english.Parts(reply)[0]
	if tags := liveTag.FindAllString(p.In(FormCard, false).Body.Content, -1); !slices.Equal(tags, []string{"<person"}) {
		t.Errorf("tags in the card: %q", tags)
	}
	if text := checkText(t, p.In(FormText, false).Body); !strings.Contains(text, wordNoButtons.en) {
		t.Errorf("the text does not say that its buttons are missing: %q", text)
	}
}

func TestMaskingHidesAddressesAndNumbersAndSaysSo(t *testing.T) {
	p := english.Parts(answer("Ask ann@b.example or 13812345678 about v1.2.3 of 2026-03-02."))[0]
	for _, form := range []Form{FormCard, FormText, FormFile} {
		m := p.In(form, true)
		shown := m.Body.Content
		if m.Upload != nil {
			shown = m.Upload.Text
		}
		if !strings.Contains(shown, "Ask ann[at]b.example or 138xxxxxx78 about v1.2.3 of 2026-03-02.") ||
			!strings.Contains(shown, wordMasked.en) || strings.Contains(shown, "@") {
			t.Errorf("%s: %s", form, shown)
		}
	}
}

func TestSameOverlooksWhatLarkChangesAndNothingElse(t *testing.T) {
	sent := english.Parts(answer("ok"))[0].In(FormCard, false).Body
	seen := chat.Body{Type: chat.BodyCard, Content: `{"body":{"elements":[{"content":"ok","element_id":"e1","tag":"markdown"}]},"config":{"summary":{"content":"ok"}}}`}
	if other := english.Parts(answer("no"))[0].In(FormCard, false).Body; !Same(sent, seen) || Same(other, seen) {
		t.Errorf("the same card: %v, another: %v", Same(sent, seen), Same(other, seen))
	}
}

func TestAMarkedCardIsKnownByItsMarkAlone(t *testing.T) {
	marked := func(markdown, key string) chat.Body {
		return english.Parts(answer(markdown))[0].Marked(key).In(FormCard, false).Body
	}
	if !Same(marked("```go\nx\n```", "first"), marked("```plain_text\nx\n```", "first")) {
		t.Error("a card that Lark rewrote is not known again")
	}
	if Same(marked("ok", "first"), marked("ok", "second")) {
		t.Error("another card with the same words is taken for it")
	}
}

func BenchmarkAnswer(b *testing.B) {
	const section = "## Result\n\nThe **tests** pass; see `main.go` and [the log](https://a.example/log).\n\n```go\nx := 1\n```\n\n"
	for _, size := range []int{1000, 100_000} {
		reply := answer(strings.Repeat(section+strings.Repeat("More words follow. ", 20)+"\n\n", size/480))
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			for b.Loop() {
				for _, p := range english.Parts(reply) {
					p.In(p.Forms[0], false)
				}
			}
		})
	}
}

func TestAPatchThatIsCutLosesTheButtonsThatNeedItWhole(t *testing.T) {
	buttons := []chat.Button{{Label: chat.Verbatim("Enter"), NeedsWhole: true}, {Label: chat.Verbatim("Esc")}}
	for lines, wantsEnter := range map[int]bool{10: true, 10_000: false} {
		reply := chat.Reply{Buttons: buttons}.AddCode(strings.Repeat("a line\n", lines))
		card := New("en", time.UTC).Patch(reply).In(FormCard, false).Body.Content
		if strings.Contains(card, "Enter") != wantsEnter || !strings.Contains(card, "Esc") {
			t.Errorf("a patch of %d lines has the wrong buttons", lines)
		}
	}
}

func TestButtonsWithARowStandAboveTheForm(t *testing.T) {
	reply := chat.Reply{
		Fields: []chat.Field{{Name: "line"}},
		Buttons: []chat.Button{
			{Label: chat.Verbatim("Type")},
			{Label: chat.Verbatim("Esc"), Row: 2},
			{Label: chat.Verbatim("Up"), Row: 1},
			{Label: chat.Verbatim("Down"), Row: 1},
		},
	}
	var drawn card
	if err := json.Unmarshal([]byte(english.Patch(reply).In(FormCard, false).Body.Content), &drawn); err != nil {
		t.Fatal(err)
	}
	var layout []string
	for _, e := range drawn.Body.Elements {
		row := e
		if e.Tag == "form" {
			row = e.Elements[len(e.Elements)-1]
		}
		line := e.Tag
		for _, column := range row.Columns {
			line += " " + column.Elements[0].Text.Content
		}
		layout = append(layout, line)
	}
	if want := []string{"column_set Up Down", "column_set Esc", "form Type"}; !slices.Equal(layout, want) {
		t.Errorf("the card has %q, want %q", layout, want)
	}
}
