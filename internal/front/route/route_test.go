package route

import (
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

func TestOnlyTheConfiguredGetIn(t *testing.T) {
	a := chat.Access{Owners: []chat.UserID{"owner"}, Users: []chat.UserID{"user"}, Chats: []chat.ChatID{"team"}}
	for _, c := range []struct {
		who   chat.UserID
		in    chat.ChatID
		guest bool
		want  chat.Role
	}{
		{"owner", "team", true, chat.RoleOwner}, {"user", "any", false, chat.RoleUser}, {"x", "team", false, chat.RoleUser}, {"x", "any", true, chat.RoleUser},
		{"x", "any", false, chat.RoleStranger}, {"", "team", true, chat.RoleStranger},
	} {
		if got := a.Role(c.who, c.in, c.guest); got != c.want {
			t.Errorf("%+v: role %d", c, got)
		}
	}
	for need, least := range map[chat.Need][2]chat.Role{chat.NeedUser: {chat.RoleUser, chat.RoleUser}, chat.NeedApprover: {chat.RoleOwner, chat.RoleUser}, chat.NeedOwner: {chat.RoleOwner, chat.RoleOwner}, "": {chat.RoleOwner, chat.RoleOwner}} {
		for role := range chat.RoleOwner + 1 {
			if (chat.Access{}).Principal("ann", role).Meets(need) != (role >= least[0]) || (chat.Access{UsersApprove: true}).Principal("ann", role).Meets(need) != (role >= least[1]) {
				t.Errorf("role %d and need %q", role, need)
			}
		}
	}
}

func TestCommandsAreAClosedTableReadAsPeopleType(t *testing.T) {
	for text, want := range map[string]chat.Command{
		"/status": {Verb: chat.VerbStatus, Args: ""}, " \u200b/STOP\u3000": {Verb: chat.VerbStop, Args: ""}, "／Ｈｅｌｐ": {Verb: chat.VerbHelp, Args: ""}, "/ Cd  a b ": {Verb: chat.VerbCd, Args: "a b"}, "/new\nFix\nit": {Verb: chat.VerbNew, Args: "Fix\nit"},
		"": {}, "/": {}, "status": {}, "/exit": {}, "//stop": {}, "/stop/x": {}, "/etc/hosts is wrong": {}, "please /stop": {},
	} {
		if got := ParseCommand(text); got != want {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
}

func TestWhereAMessageGoes(t *testing.T) {
	for _, c := range []struct {
		traits      string
		thread      ThreadState
		way         Way // 0: it is never stored
		root, quote chat.MessageID
	}{
		{"direct", Unbound, ToDirect, "", ""},
		{"direct quoting", Unbound, ToDirect, "", "parent"},
		{"direct thread", Unbound, ToDirect, "root", "root"},
		{"direct /new", Unbound, ToNew, "self", ""},
		{"direct thread @other", Bound, ToThread, "root", ""},
		{"direct thread", Ended, ToEnded, "root", "root"},
		{"group", Unbound, 0, "", ""},
		{"group quoting", Unbound, 0, "", ""},
		{"group @bot robot", Unbound, 0, "", ""},
		{"group @bot", Unbound, ToNew, "self", ""},
		{"group @bot quoting", Unbound, ToNew, "self", "parent"},
		{"group thread", Bound, ToThread, "root", ""},
		{"group thread @other", Bound, ToNowhere, "root", "root"},
		{"group thread @other @bot", Bound, ToThread, "root", ""},
		{"group thread @other /allow", Bound, ToThread, "root", ""},
		{"group thread @other /revoke", Bound, ToThread, "root", ""},
		{"group thread @other /stop", Bound, ToNowhere, "root", "root"},
		{"group thread @other /help", Bound, ToNowhere, "root", "root"},
		{"group thread @other /new", Ended, ToNowhere, "root", "root"},
		{"group thread @other @bot /stop", Bound, ToThread, "root", ""},
		{"direct thread @other /compact", Bound, ToThread, "root", ""},
		{"group thread", Unbound, ToStray, "root", "root"},
		{"group thread @bot", Unbound, ToNew, "root", "root"},
		{"group thread", Ended, ToEnded, "root", "root"},
		{"group thread @bot", Ended, ToNew, "root", "root"},
		{"group thread /adopt", Ended, ToNew, "root", "root"},
	} {
		has := func(trait string) bool { return strings.Contains(c.traits, trait) }
		m := chat.Message{ID: "self", Chat: "chat", Direct: has("direct"), MentionsBot: has("@bot"), FromBot: has("robot")}
		if has("quoting") || has("thread") {
			m.Root, m.Parent = "root", "parent"
		}
		if has("thread") {
			m.Thread = "thread"
		}
		if has("@other") {
			m.Mentions = []chat.Person{{ID: "other"}}
		}
		_, verb, _ := strings.Cut(c.traits, "/")
		want := Route{c.way, chat.Target{Chat: "chat", Direct: m.Direct, ReplyTo: "self", Root: c.root}, c.quote}
		if got := Find(m, chat.Command{Verb: chat.Verb(verb)}, c.thread); Concerns(m) != (c.way != 0) || Concerns(m) && got != want {
			t.Errorf("%s, binding %d: concerns %t, %+v", c.traits, c.thread, Concerns(m), got)
		}
	}
}
