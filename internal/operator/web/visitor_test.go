package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/botmux/botmux/internal/sandbox/browser"
)

const phoneWidth, phoneHeight = 375, 667

// visitor is a person at one tab of the console.
type visitor struct {
	*site
	tab context.Context
	// base is the console's address, behind a proxy that serves it under a path.
	base string
}

func newVisitor(t *testing.T) visitor {
	t.Parallel() // most of the time goes by waiting for the page's next request
	s := newSite(t)
	proxy := httptest.NewServer(http.StripPrefix("/bot", s.server))
	t.Cleanup(proxy.Close)
	return visitor{site: s, tab: browser.New(t), base: proxy.URL + "/bot/"}
}

func (v visitor) inNewTab() visitor {
	v.tab = browser.NewTab(v.tab, v.T)
	return v
}

func (v visitor) act(steps ...chromedp.Action[chromedp.Void]) {
	v.Helper()
	v.check(chromedp.Do(v.tab, steps...))
}

func (v visitor) open(fragment string) {
	v.Helper()
	v.act(chromedp.Navigate("about:blank"), chromedp.Navigate(v.base+fragment))
}

func (v visitor) run(script string) {
	v.Helper()
	_, err := chromedp.Run(v.tab, chromedp.Evaluate[bool](script+"; true"))
	v.check(err)
}

func (v visitor) until(condition string) {
	v.Helper()
	browser.Until(v.tab, v.T, condition)
}

func shows(text string) string { return fmt.Sprintf("document.body.innerText.includes(%q)", text) }

func (v visitor) sees(texts ...string) {
	v.Helper()
	for _, text := range texts {
		v.until(shows(text))
	}
}

func (v visitor) seesNo(texts ...string) {
	v.Helper()
	for _, text := range texts {
		v.until("!" + shows(text))
	}
}

// seesIn waits until the elements that a selector finds have these texts, joined by "|".
func (v visitor) seesIn(selector, texts string) {
	v.Helper()
	v.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("|") === %q`, selector, texts))
}

// picture is kept by go test -artifacts.
func (v visitor) picture(name string) {
	png, err := chromedp.Run(v.tab, chromedp.CaptureScreenshot())
	v.check(err)
	v.check(os.WriteFile(filepath.Join(v.ArtifactDir(), name+".png"), png, 0o600))
}
