package browser

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	// patience is how long a page may take to show something on a busy machine.
	patience = 100 * time.Second
	// lookEvery is the pause between two looks at the page.
	lookEvery = 20 * time.Millisecond
)

// Until waits for a JavaScript condition to hold in the tab. If it does not, the test fails with the page's text.
//
// It does not use chromedp.Poll. That remembers which page it runs in, and just after a reload this can be the old one.
func Until(tab context.Context, t testing.TB, condition string) {
	t.Helper()
	look := chromedp.Evaluate[bool](fmt.Sprintf("Boolean(%s)", condition))
	deadline := time.Now().Add(patience)
	for time.Now().Before(deadline) {
		holds, err := chromedp.Run(tab, look)
		if err != nil {
			t.Fatalf("%s: %v", condition, err)
		}
		if holds {
			return
		}
		time.Sleep(lookEvery)
	}
	text, _ := chromedp.Run(tab, chromedp.Evaluate[string]("document.body.innerText"))
	t.Fatalf("%s did not hold within %s. The page says:\n%s", condition, patience, text)
}
