package chat

import "testing"

func TestAHostBarsWhatTheFrontLetThroughOnRightsThatAreGone(t *testing.T) {
	access := Access{Owners: []UserID{"ann"}, Users: []UserID{"bob"}}
	owner := func(who UserID) Principal { return Principal{User: who, Owner: true} }
	for name, c := range map[string]struct {
		input Input
		want  Principal
	}{
		"an owner's click":            {Input{Kind: InputClick, From: owner("ann")}, owner("ann")},
		"a user's click":              {Input{Kind: InputClick, From: Principal{User: "bob"}}, Principal{User: "bob"}},
		"a former owner's click":      {Input{Kind: InputClick, From: owner("bob")}, Principal{User: "bob", Barred: true}},
		"a former approver's click":   {Input{Kind: InputClick, From: Principal{User: "bob", Approver: true}}, Principal{User: "bob", Barred: true}},
		"a former owner's /adopt":     {Input{Command: VerbAdopt.With(""), From: owner("bob")}, Principal{User: "bob", Barred: true}},
		"a former owner's prompt":     {Input{Kind: InputPrompt, From: owner("bob")}, Principal{User: "bob"}},
		"a stranger's prompt":         {Input{Kind: InputPrompt, From: owner("eve")}, Principal{User: "eve", Barred: true}},
		"an owner's schedule":         {Input{Kind: InputPrompt, From: Principal{User: "ann", Unattended: true}}, Principal{User: "ann", Unattended: true}},
		"a caller that is not listed": {Input{Kind: InputPrompt, From: Principal{User: CallerID("ci"), Unattended: true}}, Principal{User: CallerID("ci"), Unattended: true, Barred: true}},
		"a message's files":           {Input{Kind: InputExtras}, Principal{}},
	} {
		if got := access.Confirm(c.input).From; got != c.want {
			t.Errorf("%s: %+v", name, got)
		}
	}
}
