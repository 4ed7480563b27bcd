package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/browser"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

func TestTheConsoleShowsAnAdoptedClaudeOnAnotherMachineAndNeverItsShell(t *testing.T) {
	const key = "k3y-0123456789-abcdefghij"
	w := newFleet(t)
	httpConfig := map[string]string{"http.listen": `"127.0.0.1:0"`, "http.token": `"stream-token"`}
	maps.Copy(w.Config, httpConfig)
	w.Sim.SetName(owner, "Olga")
	w.start()
	laptop := w.addHost("--name", "laptop", "--owner", string(owner))
	laptop.Env = append(laptop.Env, "SHOP_API_KEY="+key)
	maps.Copy(laptop.Config, httpConfig)
	laptop.start()

	// Without the full screen, Claude draws below what the shell has printed.
	pane, err := laptop.Desk(t.Context(), "work", "bash", "--norc")
	w.check(err)
	flags := strings.Join(rig.ManualMode, " ") + ` --settings '{"tui":"default"}'`
	w.check(pane.Write(t.Context(), "echo private; "+newClaude+" "+flags+"\r"))
	d := laptop.at(pane)
	thread := w.Sim.Say(larksim.Say{From: owner, Text: "/adopt work"})
	w.reply(thread, "Adopted")
	w.play("show it", model.Bash("echo "+key), model.Reply{Text: "|Key|\n|-|\n|" + key + "|"})
	w.reply(w.sayIn(thread, "show it"), "SHOP_API_KEY")
	d.draft("half typed")
	w.reply(w.sayIn(thread, "waits"), "there is a draft")

	tab := browser.New(t)
	sees := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			browser.Until(tab, t, fmt.Sprintf("document.body.innerText.includes(%q)", text))
		}
		browser.Until(tab, t, `!/private|k3y-|\[lark:/.test(document.body.innerText)`)
	}
	w.check(chromedp.Do(tab, chromedp.Navigate(w.site()+"/#token=stream-token&lang=en")))
	sees("Needs someone", "Olga", "laptop", "held by a draft")
	w.check(chromedp.Do(tab, chromedp.Click(".row")))
	sees("show it", "echo ‹SHOP_API_KEY›")
	browser.Until(tab, t, `document.querySelector(".markdown td") && document.querySelector(".byline b").textContent == "Olga"`)
	browser.Follow(tab, t, "Terminal")
	sees("half typed", "‹SHOP_API_KEY›")
	d.sees("private")

	var list struct{ Conversations []chat.Listing }
	w.check(json.Unmarshal([]byte(w.get("/v1/console/conversations")), &list))
	terminal := "/v1/console/conversations/" + string(list.Conversations[0].ID) + "/terminal"
	w.wantWords(laptop.get(terminal), "half typed") // a host has a console of its own
	wantNoScreen := func(when string) {
		t.Helper()
		if got := w.get(terminal); !strings.Contains(got, `"conversation"`) || strings.Contains(got, `"screen"`) {
			t.Errorf("%s, the terminal is %s", when, got)
		}
	}
	const ctrlZ = "\x1a"
	d.key(ctrlZ)
	w.wait("the shell to have the pane", func() bool { return !d.InForeground() })
	wantNoScreen("while Claude is suspended")
	sees("no terminal to show")
	w.check(pane.Write(t.Context(), "echo private; fg\r"))
	sees("half typed")

	w.reply(w.sayIn(thread, "/detach"), "Disconnected")
	wantNoScreen("after /detach")
	sees("closed")
}
