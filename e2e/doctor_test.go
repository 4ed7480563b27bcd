package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/operator/selftest/passes"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

var failedCheck = regexp.MustCompile(`(?m)^FAIL +(.+?)  `)

// diagnose wants exactly these checks to fail, and the doctor to say some words.
func (w *world) diagnose(checks string, words ...string) string {
	w.t.Helper()
	said := w.exits(min(len(checks), 1), w.Command("doctor"), words...)
	var failed []string
	for _, m := range failedCheck.FindAllStringSubmatch(said, -1) {
		failed = append(failed, m[1])
	}
	if strings.Join(failed, ", ") != checks {
		w.t.Fatalf("want %q to fail:\n%s", checks, said)
	}
	return said
}

func TestDoctorFindsWhatIsBrokenBeforeAStart(t *testing.T) {
	t.Parallel()
	standIn := func(name, script string) func(*world) {
		return func(w *world) {
			path := filepath.Join(w.ownPath(), name)
			if w.write(path, "#!/bin/sh\n"+script); name == "claude" {
				w.Config["claude.command"] = jsonText(path)
			}
		}
	}
	claudeFile := func(name, text string) func(*world) {
		return func(w *world) { w.write(filepath.Join(w.Home, ".claude", name), text) }
	}
	chatKeys := func(bindings string) func(*world) {
		return claudeFile("keybindings.json", `{"bindings":[{"context":"Chat","bindings":{`+bindings+`}}]}`)
	}
	for name, c := range map[string]struct {
		lark       larksim.Options
		spoil      func(*world)
		fails, fix string
	}{
		"no owner":         {spoil: func(w *world) { delete(w.Config, "access.owners") }, fails: "config", fix: "add your open_id"},
		"unknown key":      {spoil: func(w *world) { w.Config["lark.id"] = "1" }, fails: "config", fix: "use one of"},
		"open config":      {spoil: func(w *world) { w.check(os.Chmod(w.ConfigPath, 0o644)) }, fails: "file modes", fix: "chmod"},
		"open state":       {spoil: func(w *world) { w.idleState(); w.check(os.Chmod(w.StateDir, 0o750)) }, fails: "file modes", fix: "chmod"},
		"damaged database": {spoil: func(w *world) { w.idleState(); w.damage("botmux.db", 3) }, fails: "database", fix: "restore it"},
		"damaged streams":  {spoil: func(w *world) { w.idleState(); w.damage("streams.db", 3) }, fails: "streams", fix: "move it aside"},
		"old tmux":         {spoil: standIn("tmux", "echo tmux 3.0a"), fails: "tmux", fix: "upgrade it"},
		"old claude":       {spoil: standIn("claude", "echo '2.1.63 (Claude Code)'"), fails: "claude", fix: "claude update"},
		"broken claude":    {spoil: standIn("claude", "exit 3"), fails: "claude", fix: "claude.command"},
		"signed out":       {spoil: func(w *world) { w.Env = append(w.Env, "CLAUDE_CODE_OAUTH_TOKEN=") }, fails: "sign-in", fix: "claude auth login"},
		"no key to send":   {spoil: chatKeys(`"enter":"chat:newline","ctrl+x enter":null`), fails: "keys", fix: "keybindings.json leaves chat:submit"},
		"rebound key":      {spoil: chatKeys(`"enter":"chat:newline","meta+enter":"chat:submit"`), fix: "ok    keys"},
		"broken keys":      {spoil: chatKeys(`"enter"`), fix: "warn  keys"},
		"screen reader":    {spoil: claudeFile("settings.json", `{"axScreenReader":true}`), fails: "keys", fix: "axScreenReader is on"},
		"wrong secret":     {spoil: func(w *world) { w.Config["lark.app_secret"] = `"wrong"` }, fails: "credentials", fix: "lark.app_secret"},
		"no network":       {spoil: func(w *world) { w.Sim.Close() }, fails: "credentials", fix: "check the network"},
		"wrong brand":      {lark: larksim.Options{WrongBrand: true}, fails: "credentials", fix: "switch lark.domain"},
		"missing scope":    {lark: larksim.Options{MissingScopes: []string{"im:resource"}}, fails: "scopes", fix: "im:resource (for sending files"},
		"unlisted scopes":  {spoil: func(w *world) { w.Sim.FailNext(larksim.APIScopes, larksim.Fault{Code: 99991672}) }, fix: "?     scopes"},
		"missing event":    {lark: larksim.Options{MissingSubscriptions: []string{"im.message.recalled_v1"}}, fails: "events", fix: "botmux setup --repair"},
		"unlisted events":  {spoil: func(w *world) { w.Sim.FailNext(larksim.APIApp, larksim.Fault{Code: 99991672}) }, fix: "?     events"},
		"oldest claude":    {spoil: func(w *world) { w.Config["claude.command"] = jsonText(oldClaude) }, fix: "ok    sign-in"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.lark)
			if w.check(w.WriteConfig()); c.spoil != nil {
				c.spoil(w)
			}
			w.check(w.WriteConfig())
			w.diagnose(c.fails, c.fix)
		})
	}
}

func TestDoctorFindsWhatIsBrokenBesideADaemon(t *testing.T) {
	w := start(t)
	w.talk("", "hello")
	if said := w.diagnose("", "ok    connection", "ok    transcripts"); w.Sim.Connects() != 1 || strings.Contains(said, "?") {
		t.Fatalf("%d connections:\n%s", w.Sim.Connects(), said)
	}

	w.Sim.SetDown(true)
	w.wait("the connection to be lost", func() bool { return !w.status().Connection.Connected })
	w.diagnose("credentials, connection", "check the network and the proxy")
	w.Sim.SetDown(false)
	w.wait("the connection to be back", func() bool { return w.status().Connection.Connected })

	w.Sim.Intercept(func(c larksim.Call) (fault larksim.Fault) {
		if c.API == larksim.APISend {
			fault.Code = 230002
		}
		return fault
	})
	w.say("/help")
	w.wait("a parked reply", func() bool { return w.status().Backlog.Parked > 0 })
	w.diagnose("replies", "add the bot to the chat again")
	w.wantWords(w.cli("status"), "Parked: 1", "add the bot to the chat again")

	transcripts, err := filepath.Glob(filepath.Join(w.Home, ".claude/projects/*", string(w.conversation(chat.Idle).Session)+".jsonl"))
	w.check(err)
	file, err := os.OpenFile(transcripts[0], os.O_APPEND|os.O_WRONLY, 0)
	w.check(err)
	defer file.Close()
	_, err = file.WriteString("{\"type\":\"user\",\"message\":\n")
	w.check(err)
	w.wait("an unreadable line", func() bool { return w.status().UnreadableLines > 0 })
	w.diagnose("replies, transcripts", "upgrade botmux")
}

func TestDoctorWarnsOfAnAdoptedClaudeThatHasNotPassed(t *testing.T) {
	w := start(t)
	record := passes.In(w.StateDir, chat.Claude)
	w.check(record.Add(claude.NewestTested))
	w.sitDown("desk", oldClaude).adopt()
	id := w.conversation(chat.Idle).ID
	w.diagnose("", "warn  selftest     conversation "+string(id)+" runs 2.1.123, which has not passed here", "--claude FILE")
	w.check(record.Add(agent.Version{2, 1, 123}))
	w.diagnose("", "ok    selftest")
}
