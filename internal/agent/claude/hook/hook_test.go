package hook

import "testing"

func TestAHookPrintsOnlyADecision(t *testing.T) {
	for want, d := range map[string]Decision{
		"": {Message: "undecided"},
		`{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny","message":"no"}}}`: {Behavior: Deny, Message: "no"},
	} {
		if got, err := d.Output(PermissionRequest); string(got) != want || err != nil {
			t.Errorf("%s, %v", got, err)
		}
	}
}
