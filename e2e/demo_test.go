package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/botmux/botmux/internal/sandbox/browser"
)

// TestDemo plays the demo's scenes in a browser. With -artifacts, a picture of each is kept.
func TestDemo(t *testing.T) {
	t.Parallel()
	type scene struct{ say, press, see string }
	for language, scenes := range map[string][]scene{
		"en": {
			{"Hello <b>there</b>", "", "came through the real Claude Code"},
			{"Create a file", "Allow", "Done."},
			{"Ask me something", "SQLite", `"SQLite"`},
			{"Make a plan", "Approve", "approved"},
			{"Do a long job", "Stop", "interrupted"},
			{"Work in the background", "Allow", "News from the background"},
			{"/status", "Deny", "shell: Serve the site"},
			{"/adopt", "Adopt desk:0.0", "Adopted desk:0.0"},
			{"Hit the usage limit", "", "5-hour usage limit"},
		},
		"zh": {
			{"你好", "", "真实的 Claude Code"},
			{"把报告发给我", "允许", "Queued for the thread"},
			{"问我一个问题", "SQLite", `"SQLite"`},
			{"做个方案", "批准", "approved"},
			{"做一件耗时的事", "停止", "被中断"},
			{"在后台干活", "允许", "后台有新消息"},
			{"/status", "拒绝", "命令：运行开发服务器"},
			{"触发用量上限", "", "五小时用量上限"},
		},
	} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			url, tab := startDemo(t, language), browser.New(t)
			do := func(steps ...chromedp.Action[chromedp.Void]) {
				t.Helper()
				if err := chromedp.Do(tab, steps...); err != nil {
					t.Fatal(err)
				}
			}
			until := func(selector, condition string) {
				t.Helper()
				browser.Until(tab, t, fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => %s)", selector, condition))
			}
			snap := func(i int) {
				picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
				if err == nil {
					err = os.WriteFile(filepath.Join(t.ArtifactDir(), fmt.Sprint(i, ".png")), picture, 0o600)
				}
				if err != nil {
					t.Error(err)
				}
			}
			do(chromedp.EmulateViewport(420, 860), chromedp.Navigate(url))
			for i, s := range scenes {
				do(chromedp.SendKeys("#text", s.say), chromedp.Click("#send"))
				if s.press != "" {
					isButton := fmt.Sprintf("e.textContent.trim() == %q", s.press)
					until(".bot button", isButton)
					snap(i)
					until(".bot button", isButton+" && !e.click()")
				}
				until(".bot", fmt.Sprintf("e.textContent.includes(%q)", s.see))
			}
			snap(len(scenes))
		})
	}
}

// startDemo returns the URL that the demo prints. When the test ends, the demo must leave nothing behind.
func startDemo(t *testing.T, language string) string {
	temp, err := os.MkdirTemp("", "demo")
	if err != nil {
		t.Fatal(err)
	}
	demo := exec.Command(botmux, "demo", "--claude", newClaude, "--language", language)
	demo.Env, demo.Stderr = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + temp}, os.Stderr
	out, err := demo.StdoutPipe()
	if err == nil {
		err = demo.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = demo.Process.Signal(syscall.SIGINT)
		if err := errors.Join(demo.Wait(), os.Remove(temp)); err != nil {
			t.Error(err)
		}
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if url := strings.TrimSpace(lines.Text()); strings.HasPrefix(url, "http://127.0.0.1:") {
			return url
		}
	}
	t.Fatal("the demo printed no URL")
	return ""
}
