package config

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
)

// MaxAttachmentMB is the size of the largest file that Lark serves.
const MaxAttachmentMB = 100

// reservedFlags are the flags of Claude's that would take the session or the terminal away from botmux.
var reservedFlags = []string{"--session-id", "--resume", "-r", "--continue", "-c", "--fork-session", "--print", "-p"}

// Check reports everything that would keep a daemon from running on this machine.
func (c Config) Check() error {
	var p problems
	p.need(c.StateDir != "", "state_dir is empty: remove the key, or name a directory")
	p.needOneOf("language", c.Language, "en", "zh")
	p.needOneOf("progress", c.Progress, ProgressLive, ProgressQuiet, ProgressOff)
	p.needOneOf("log.level", c.Log.Level, "debug", "info", "warn", "error")
	p.needOneOf("log.format", c.Log.Format, "console", "json")
	if c.Fleet.IsHost() {
		p.need(c.Lark.AppID == "", "lark.app_id is set, but a machine with fleet.front never talks to Lark: remove the [lark] section")
	} else {
		c.Lark.check(&p)
	}
	c.Fleet.check(&p)
	c.Access.check(&p)
	c.checkAgents(&p)
	c.Claude.check(&p)
	c.Projects.check(&p, c.Fleet)
	c.Limits.check(&p)
	c.HTTP.check(&p)
	c.checkCallers(&p)
	return c.invalid(p...)
}

// problems collects what is wrong with a configuration.
type problems []error

// need adds a problem unless ok is true.
func (p *problems) need(ok bool, format string, args ...any) {
	if !ok {
		*p = append(*p, fmt.Errorf(format, args...))
	}
}

func (p *problems) needOneOf(key, value string, allowed ...string) {
	p.need(slices.Contains(allowed, value), "%s is %q: use %s", key, value, strings.Join(allowed, " or "))
}

// idSeparators are what people put between several ids that they have written in one pair of quotes.
const idSeparators = " \t\n,;，；、"

// needIDs checks a list of Lark's ids. Several in one string would match nobody, and nothing would say why.
func (p *problems) needIDs(key, prefix string, ids []string) {
	for _, id := range ids {
		p.need(strings.HasPrefix(id, prefix), "%s has %q: use ids that start with %s", key, id, prefix)
		p.need(!strings.ContainsAny(id, idSeparators), `%s has %q: put each id in quotes of its own, as in ["%s1", "%[3]s2"]`, key, id, prefix)
	}
}

func (l Lark) check(p *problems) {
	p.need(l.AppID != "",
		"lark.app_id is missing: copy it from the app's Credentials page, or run `botmux setup`")
	p.need(l.AppSecret != "",
		"lark.app_secret is missing: copy it from the app's Credentials page, or set %s", EnvSecret)
	isBrand := l.Domain == "feishu" || l.Domain == "lark"
	p.need(isBrand || isBaseURL(l.Domain), `lark.domain is %q: use "feishu", "lark" or a base URL`, l.Domain)
}

func isBaseURL(text string) bool {
	base, err := url.Parse(text)
	if err != nil || base.Host == "" {
		return false
	}
	return base.Scheme == "https" || base.Scheme == "http"
}

func (a Access) check(p *problems) {
	p.need(len(a.Owners) > 0,
		`access.owners is empty: add your open_id, as in owners = ["ou_…"], or run "botmux setup"`)
	p.needIDs("access.owners", "ou_", a.Owners)
	people := slices.DeleteFunc(slices.Clone(a.Users), func(id string) bool { return strings.HasPrefix(id, "caller:") })
	p.needIDs("access.users", "ou_", people)
	p.needIDs("access.chats", "oc_", a.Chats)
}

func (c Claude) check(p *problems) {
	for _, arg := range c.Args {
		flag, _, _ := strings.Cut(arg, "=")
		p.need(!slices.Contains(reservedFlags, flag),
			"claude.args has %s: remove it, since botmux runs Claude interactively and chooses the session", flag)
	}
	p.need(c.Workdir != "", "claude.workdir is missing: name the directory where conversations start, those with Codex too")
	if c.Workdir != "" {
		p.need(isDir(c.Workdir), "claude.workdir %s is not a directory: create it, or name another", c.Workdir)
	}
	for _, root := range c.Roots {
		p.need(isDir(root),
			"claude.roots has %q, which is not a directory: create it, or remove it from the list", root)
	}
}

func (l Limits) check(p *problems) {
	p.need(l.MaxAge.Duration > 0, `limits.max_age is zero: use a duration such as "1h"`)
	p.need(l.Retention.Duration > 0, `limits.retention is zero: use a duration such as "30d"`)
	p.need(l.MaxRunning > 0, "limits.max_running is %d: use 1 or more", l.MaxRunning)
	p.need(l.MaxWaiting > 0, "limits.max_waiting is %d: use 1 or more", l.MaxWaiting)
	p.need(l.AttachmentMB > 0 && l.AttachmentMB <= MaxAttachmentMB,
		"limits.attachment_mb is %d: use 1 to %d, the most that Lark serves", l.AttachmentMB, MaxAttachmentMB)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
