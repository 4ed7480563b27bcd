package route

import (
	"fmt"
	"testing"

	"github.com/botmux/botmux/internal/chat"
)

func TestSomeoneWhoCanAnswerIsRung(t *testing.T) {
	access := chat.Access{Owners: []chat.UserID{"olga", "otto"}}
	for name, c := range map[string]struct {
		direct  bool
		need    chat.Need
		asker   chat.Role
		members []chat.UserID
		want    string
	}{
		"an owner in a direct chat":        {true, chat.NeedOwner, chat.RoleOwner, nil, "{[] []}"},
		"a question in a direct chat":      {true, chat.NeedUser, chat.RoleUser, nil, "{[] []}"},
		"a user's request in private":      {true, chat.NeedOwner, chat.RoleUser, nil, "{[] [olga otto]}"},
		"a question in a group":            {false, chat.NeedUser, chat.RoleUser, []chat.UserID{"olga"}, "{[ann] []}"},
		"a request where an owner is":      {false, chat.NeedOwner, chat.RoleUser, []chat.UserID{"bob", "otto"}, "{[otto] []}"},
		"a request where no owner is seen": {false, chat.NeedOwner, chat.RoleUser, []chat.UserID{"bob"}, "{[] [olga otto]}"},
	} {
		card := chat.Card{Asker: "ann", Need: c.need, To: chat.Target{Direct: c.direct}}
		if got := fmt.Sprint(WhomToNotify(access, card, c.asker, c.members)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
