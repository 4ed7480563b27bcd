package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/botmux/botmux/internal/sandbox/browser"
)

func TestUntilLooksAtThePageAfterAReload(t *testing.T) {
	var loads atomic.Int32
	pages := http.NewServeMux()
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, "<p>load %d</p>", loads.Add(1))
	})
	server := httptest.NewServer(pages)
	t.Cleanup(server.Close)

	tab := browser.New(t)
	open := chromedp.Navigate(server.URL)
	for load := 1; load <= 30; load++ {
		err := chromedp.Do(tab, open)
		if err != nil {
			t.Fatal(err)
		}
		browser.Until(tab, t, fmt.Sprintf("document.body.innerText == 'load %d'", load))
		open = chromedp.Reload()
	}
}
