package e2e

import (
	"bufio"
	"context"
	"errors"
	"flag"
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

// A demoStep is what a person does on the demo's page, and then sees. Each field may be empty.
type demoStep struct {
	sit, say, press, see string
	leavesThread         bool
	// signal is sent to the second machine first.
	signal syscall.Signal
}

var demoTours = map[string][]demoStep{
	"en alone": {
		{say: "Hello <b>there</b>", see: "came through the real Claude Code"},
		{say: "Write a story", see: "A bug lived"},
		{see: "The end."},
		{say: "Create a file", press: "Allow", see: "I have made"},
		{say: "Ask me something", press: "SQLite", see: "I will use SQLite."},
		{say: "/plan Make a plan", press: "Approve and accept edits"},
		{press: "Always allow npm test *", see: "carried out"},
		{say: "/diff", see: "round.test.js"},
		{say: "Fix the total", see: "now counts in"},
		{say: "/ship staging", see: "with the argument: staging"},
		{say: "Review the code", see: "count in cents"},
		{say: "Draw a chart", see: "🖼 Orders"},
		{say: "/commands", see: "Ship this project"},
		{say: "/mode", press: "manual mode", see: "Switched to manual mode"},
		{say: "Do a long job", press: "Stop", see: "interrupted"},
		{say: "Hello again", see: "You wrote:\n\nHello again"},
		{say: "Work in the background", press: "Allow", see: "News from the background"},
		{say: "/status", press: "Deny", see: "shell: Serve the site"},
		{say: "/adopt", press: "Adopt desk:0.0", see: "Adopted desk:0.0"},
		{say: "Send me a report", press: "Allow", see: "I have sent the report"},
		{say: "Hit the usage limit", see: "5-hour usage limit"},
	},
	"en together": {
		{sit: "Teammate"},
		{sit: "Group", say: "Who am I?", see: "You are Teammate."},
		{say: "Create a file", see: "has been asked in a direct chat"},
		{sit: "Administrator"},
		{sit: "Direct", say: "/list", see: "Waiting for someone"},
		{press: "Allow", see: "chose: Allow"},
		{say: "/new", press: "shop", see: "a copy of its own"},
		{say: "/close", press: "Reopen", see: "open again"},
		{say: "/cd sho", see: "you can name a project: site, shop."},
		{leavesThread: true, say: "/list", see: "Untitled conversation"},
		{say: "/help", see: "More commands"},
	},
	"en fleet": {
		{say: "/machines", see: "gpu · online · shared"},
		{say: "/new gpu: Create a file", press: "Allow", see: "I have made"},
		{leavesThread: true, say: "/adopt", press: "Adopt gpu:desk:0.0", see: "Adopted desk:0.0"},
		{signal: syscall.SIGSTOP, leavesThread: true, say: "/new gpu: Hello", see: "gpu cannot be reached"},
		{say: "/list", see: "Not listed"},
		{signal: syscall.SIGCONT, see: "came through the real Claude Code"},
		{sit: "Teammate", say: "/new gpu: Hello", see: "gpu does not let you in"},
		{leavesThread: true, say: "/join laptop", see: "botmux join botmux1"},
	},
	"zh fleet": {
		{say: "/new gpu：创建一个文件", press: "允许", see: "已创建"},
		{signal: syscall.SIGSTOP, leavesThread: true, say: "/new gpu：你好", see: "联系不上 gpu"},
		{say: "/machines", see: "已离线"},
		{signal: syscall.SIGCONT, say: "/join", see: "加入你自己的机器"},
	},
	"zh alone": {
		{say: "你好", see: "真实的 Claude Code"},
		{say: "把报告发给我", see: "报告已发出"},
		{say: "创建一个文件", press: "拒绝", see: "我没有做"},
		{say: "问我一个问题", press: "SQLite", see: "那就用 SQLite"},
		{say: "/plan 做个方案", press: "批准并自动接受编辑"},
		{press: "npm test * 不再询问", see: "方案已执行完毕"},
		{say: "/diff", see: "个文件有改动"},
		{say: "审阅代码", see: "以分为单位"},
		{say: "/context", see: "Free space"},
		{say: "/rewind", press: "审阅代码"},
		{press: "仅对话", see: "回退到那时"},
		{say: "做一件耗时的事", press: "停止", see: "被中断"},
		{say: "/mode", press: "手动确认模式", see: "已切换到"},
		{say: "在后台干活", press: "允许", see: "后台有新消息"},
		{say: "/status", press: "拒绝", see: "命令：运行开发服务器"},
		{say: "触发用量上限", see: "五小时用量上限"},
	},
	"zh together": {
		{sit: "群聊", say: "我是谁？", see: "你是管理员"},
		{sit: "同事", say: "创建一个文件", see: "在等你回答"},
		{sit: "管理员", press: "允许", see: "已创建"},
		{sit: "同事", say: "/close", see: "副本中有尚未提交的文件"},
		{sit: "管理员"},
		{sit: "单聊", say: "/resume", see: "会话"},
		{say: "/new", press: "shop", see: "独立的副本"},
		{say: "/cd sho", see: "也可以写项目名：site、shop。"},
		{say: "/list", see: "shop"},
	},
}

// TestDemo takes each tour in a phone's browser. With -artifacts, a picture of each step is kept.
func TestDemo(t *testing.T) {
	t.Parallel()
	for name, tour := range demoTours {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			language, kind, _ := strings.Cut(name, " ")
			url, secondMachine := startDemo(t, "--language="+language, fmt.Sprint("--fleet=", kind == "fleet"))
			visitor := demoVisitor{t: t, tab: browser.New(t), secondMachine: secondMachine}
			visitor.do(chromedp.EmulateViewport(390, 844), chromedp.Navigate(url))
			defer visitor.snap()
			for _, step := range tour {
				visitor.take(step)
			}
		})
	}
}

type demoVisitor struct {
	t        *testing.T
	tab      context.Context
	pictures int
	// secondMachine is the pid of its daemon.
	secondMachine int
}

func (v *demoVisitor) take(step demoStep) {
	v.t.Helper()
	if step.signal != 0 && (v.secondMachine == 0 || syscall.Kill(v.secondMachine, step.signal) != nil) {
		v.t.Fatal("the demo has no second machine")
	}
	if step.sit != "" {
		browser.Follow(v.tab, v.t, step.sit)
	}
	if step.leavesThread {
		v.until("#target button", "!e.click()")
	}
	if step.say != "" {
		v.do(chromedp.SendKeys("#text", step.say), chromedp.Click("#send"))
	}
	if step.press != "" {
		isButton := fmt.Sprintf("e.textContent.trim() == %q", step.press)
		v.until(".bot button", isButton)
		v.snap()
		v.until(".bot button", isButton+" && !e.click()")
	}
	if step.see != "" {
		v.until(".bot", fmt.Sprintf("e.textContent.includes(%q)", step.see))
		v.snap()
	}
}

func (v *demoVisitor) do(actions ...chromedp.Action[chromedp.Void]) {
	v.t.Helper()
	if err := chromedp.Do(v.tab, actions...); err != nil {
		v.t.Fatal(err)
	}
}

func (v *demoVisitor) until(selector, condition string) {
	v.t.Helper()
	browser.Until(v.tab, v.t, fmt.Sprintf("[...document.querySelectorAll(%q)].some((e) => %s)", selector, condition))
}

// snap takes a picture, if the test's artifacts are going to be kept.
func (v *demoVisitor) snap() {
	keepsArtifacts := flag.Lookup("test.artifacts").Value.String() == "true"
	if !keepsArtifacts {
		return
	}
	v.pictures++
	picture, err := chromedp.Run(v.tab, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(v.t.ArtifactDir(), fmt.Sprintf("%02d.png", v.pictures)), picture, 0o600)
	}
	if err != nil {
		v.t.Error(err)
	}
}

// startDemo returns the URL that the demo prints, and the pid of its second machine if it has one. When the test ends, the demo must leave nothing behind.
func startDemo(t *testing.T, flags ...string) (url string, secondMachine int) {
	temp, err := os.MkdirTemp("", "demo")
	if err != nil {
		t.Fatal(err)
	}
	demo := exec.Command(botmux, append([]string{"demo", "--claude", newClaude}, flags...)...)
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
		if _, advice, hasPID := strings.Cut(lines.Text(), "kill -STOP "); hasPID {
			_, _ = fmt.Sscanf(advice, "%d", &secondMachine) // a step that needs it fails without
		}
		if url := strings.TrimSpace(lines.Text()); strings.HasPrefix(url, "http://127.0.0.1:") {
			return url, secondMachine
		}
	}
	t.Fatal("the demo printed no URL")
	return "", 0
}
