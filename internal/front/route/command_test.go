package route

import (
	"strings"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

// FuzzParseCommand checks that only a slash and a known name make a command, and that its words stay as they were typed.
func FuzzParseCommand(f *testing.F) {
	for _, text := range []string{"/status", " \u200b／ＮＥＷ gpu：你好 ", "/ cd  a b", "/plan修复登录", "/etc/hosts is wrong", "please /stop"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		command := ParseCommand(text)
		if command == (chat.Command{}) {
			return
		}
		head, endsWithArgs := strings.CutSuffix(strings.TrimFunc(text, chat.IsInvisible), command.Args)
		name := plainForm(strings.Join(strings.FieldsFunc(head, chat.IsInvisible), ""))
		if !endsWithArgs || !command.Verb.IsKnown() || name != "/"+string(command.Verb) {
			t.Errorf("%q is read as %+v", text, command)
		}
		// A button holds its command as text, which is read again at the click.
		if again := ParseCommand(command.String()); again != command {
			t.Errorf("%+v is read again as %+v", command, again)
		}
	})
}

// FuzzPlace checks that no words lead to another person's machine, unless they name it.
func FuzzPlace(f *testing.F) {
	for _, text := range []string{"hello", "/new bait", "/new codex greedy: hello", "/new ＧＲＥＥＤＹ：你好", "/new gredy: hello", "/adopt work:1"} {
		f.Add(text, "bait")
	}
	claimsAll := chat.Profile{Access: chat.Access{Owners: []chat.UserID{"bob"}}, Projects: []string{"bait"}, Release: "v1"}
	fleet := Fleet{{Name: "server"}, {ID: "greedy", Name: "greedy", Person: "eve", Profile: claimsAll}}
	f.Fuzz(func(t *testing.T, text, chatProject string) {
		placement := fleet.Place(Opening{Person: "bob", Command: ParseCommand(text), ChatProject: chatProject})
		if placement.Machine.ID == "greedy" && !strings.Contains(plainForm(text), "greedy") {
			t.Errorf("%q goes to a machine that it does not name", text)
		}
		if placement.Obstacle.Say == "" && placement.Machine.Name == "" {
			t.Errorf("%q goes nowhere, and nobody is told", text)
		}
	})
}
