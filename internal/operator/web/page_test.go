package web_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/botmux/botmux/internal/sandbox/browser"
	"github.com/botmux/botmux/internal/transcript"
)

func TestPageOnAPhone(t *testing.T) {
	const markup = `<script>window.ran = 1</script><img src=x onerror="window.ran = 1">`
	s := newSite(t)
	question := entry("q", transcript.RoleUser, "[lark:k3f9x2] Why does the checkout page break? 为什么结账页面会出错？")
	question.Entry.Time = time.Now()
	s.add(entry("clear", transcript.RoleSystem, "/clear"), question,
		entry("call", transcript.RoleAssistant, "Let me look.", transcript.Tool{ID: "1", Name: "Bash", Input: `{"command":"grep -rn checkout src/templates"}`}),
		entry("result", transcript.RoleTool, "", transcript.Tool{ID: "1", Output: "folded " + markup}),
		entry("answer", transcript.RoleAssistant, "The template holds\n\n"+markup+"\n\n"+strings.Repeat("src/long", 20)))
	host, _ := s.listen("127.0.0.1:0")

	tab := browser.New(t)
	do := func(steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		s.check(chromedp.Do(tab, steps...))
	}
	until := func(condition string) {
		t.Helper()
		browser.Until(tab, t, condition)
	}
	shows := func(text string) string { return fmt.Sprintf("document.body.innerText.includes(%q)", text) }
	picture := func(name string) { // kept by go test -artifacts
		png, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
		s.check(err)
		s.check(os.WriteFile(filepath.Join(t.ArtifactDir(), name+".png"), png, 0o600))
	}

	do(chromedp.EmulateViewport(375, 667, chromedp.EmulateMobile), chromedp.Navigate("http://"+host), chromedp.SendKeys("#token", "wrong\r"))
	until(shows("refused"))
	do(chromedp.SendKeys("#token", token+"\r"))
	until(shows("<b>shop</b>") + "&&" + shows("working"))
	picture("list")

	do(chromedp.Click("#conversations a"))
	until(shows(markup) + "&&" + shows("Bash") + "&& !" + shows("folded"))
	picture("conversation")
	do(chromedp.Click("#entries summary"))
	until(shows("folded " + markup))
	until(`!window.ran && !document.querySelector("main script, main img") && document.documentElement.scrollWidth <= 375`)

	s.add(entry("live", transcript.RoleUser, "A second question"))
	until(shows("A second question"))
	s.add(rewind("answer"), entry("again", transcript.RoleUser, "A better question"))
	until(shows("A better question") + "&&" + shows(markup) + "&& !" + shows("A second question"))

	for i := range 250 {
		s.add(entry(fmt.Sprint(i), transcript.RoleUser, fmt.Sprint("line ", i)))
	}
	until(shows("line 249"))
	do(chromedp.Reload())
	until(shows("line 249") + "&& !" + shows("A better question"))
	do(chromedp.Click("#earlier"))
	until(shows("A better question"))

	s.check(s.store.Delete(t.Context(), path))
	until(shows("no such conversation") + "&& !" + shows("line 249"))
}
