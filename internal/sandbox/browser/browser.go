// Package browser starts headless Chromium for a test. The browser reaches
// nothing but loopback, and is gone when the test ends.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// timeout ends a test that waits for something that never appears.
const timeout = 3 * time.Minute

// headlessShell is Debian's build of Chromium without its windows and menus, which takes a third of the CPU.
// Where it is missing, chromedp finds a whole Chromium or Chrome.
const headlessShell = "chromium-headless-shell"

// New returns the chromedp context of a fresh tab. Without Chromium the test fails.
func New(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1100, 800),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium's sandbox refuses to run as root
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	if shell, err := exec.LookPath(headlessShell); err == nil {
		options = append(options, chromedp.ExecPath(shell))
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	ctx, quitBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quitBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start Chromium (make test installs it): %v", err)
	}
	return ctx
}

// NewTab opens another tab in the browser of the given one.
func NewTab(beside context.Context, t testing.TB) context.Context {
	t.Helper()
	tab, closeTab := chromedp.NewContext(beside)
	t.Cleanup(closeTab)
	if err := chromedp.Do(tab); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	return tab
}

// Follow opens the address of the link that has a label, and waits until it has loaded. A click would not wait.
func Follow(tab context.Context, t testing.TB, label string) {
	t.Helper()
	find := fmt.Sprintf("[...document.links].find((link) => link.textContent == %q).href", label)
	address, err := chromedp.Run(tab, chromedp.Evaluate[string](find))
	if err == nil {
		err = chromedp.Do(tab, chromedp.Navigate(address))
	}
	if err != nil {
		t.Fatalf("follow %s: %v", label, err)
	}
}
