package web

import (
	"regexp"
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	const link = `<a href="https://example.com/a.png" rel="noreferrer noopener" target="_blank">`
	for source, want := range map[string]string{
		"":                                    "",
		"**a**\n`<b>`":                        "<p><strong>a</strong><br> <code>&lt;b&gt;</code></p>",
		"|a|\n|-:|\n|1|":                      `<table> <thead> <tr> <th align="right">a</th> </tr> </thead> <tbody> <tr> <td align="right">1</td> </tr> </tbody> </table>`,
		"- [x] done":                          `<ul> <li><input checked="" disabled="" type="checkbox"> done</li> </ul>`,
		"<script>\nrun()\n</script>":          "<p>&lt;script&gt;<br> run()<br> &lt;/script&gt;</p>",
		"List<T> <img src=x>":                 "<p>List&lt;T&gt; &lt;img src=x&gt;</p>",
		"![chart](https://example.com/a.png)": "<p>" + link + "🖼 chart</a></p>",
		"[a](javascript:run()) [b](#token=x) [c](data:text/html,x) [d](//example.com)": "<p>a b c d</p>",
		"```\" onclick=\"run()\nx\n```": "<pre><code>x </code></pre>",
	} {
		if got := strings.Join(strings.Fields(renderMarkdown(source)), " "); got != want {
			t.Errorf("%q:\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestOnlyMarkdownThatWouldStallTheParserIsLeftPlain(t *testing.T) {
	for name, source := range map[string]string{
		"quotations":    strings.Repeat(">", 60_000),
		"lists":         strings.Repeat("1. ", 20_000),
		"open links":    strings.Repeat("[a](<b", 20_000),
		"missing cells": strings.Repeat("|a", 900) + "\n" + strings.Repeat("|-", 900) + "\n" + strings.Repeat("a\n", 2000),
	} {
		if got := renderMarkdown(source); !strings.HasPrefix(got, "<pre>") || strings.Count(got, "<") != 2 {
			t.Errorf("%s give %.100s", name, got)
		}
	}
	section := "## Part\n\nSee **this** and [that](https://example.com), with `code()`.\n\n|a|b|\n|-|-|\n|1|2|\n\n"
	if isTooIntricate(strings.Repeat(section, 2500)) {
		t.Error("a long report is left plain")
	}
}

// harmlessTag matches the tags that neither run nor load anything.
var harmlessTag = regexp.MustCompile(`</?(p|br|hr|h[1-6]|blockquote|pre|code|em|strong|del|ul|ol|li|table|thead|tbody|tr|th|td|input|a)` +
	`( (start|align|checked|disabled|rel|target)="[^"<>]*"| type="checkbox"| href="(https?|mailto):[^"<>]*")*>`)

func FuzzRenderMarkdown(f *testing.F) {
	f.Add("# A\n\n3. **b** ~~c~~ <img src=x>\n- [x] ![d](https://example.com/a.png \"e\")\n\n|a|\n|-:|\n|www.example.com|")
	f.Add("[a](javascript:run()) <me@example.com>\n```\" onclick=\"run()\nx\n```")
	f.Add("[a](HTTPS://Example.com) [b](< http://example.com>) [c](MAILTO:me) ftp://example.com")
	f.Fuzz(func(t *testing.T, source string) {
		rendered := renderMarkdown(source)
		if strings.Contains(harmlessTag.ReplaceAllString(rendered, ""), "<") {
			t.Errorf("got %s", rendered)
		}
	})
}
