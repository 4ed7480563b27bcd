package codex

import (
	"testing"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/chat"
)

func sandboxed(kind string, change func(*appserver.Permissions)) appserver.Permissions {
	permissions := appserver.Permissions{Profile: "team", Sandbox: `{"type":"` + kind + `"}`, Approvals: `"on-request"`, Reviewer: "user"}
	change(&permissions)
	return permissions
}

func asItIs(*appserver.Permissions)     {}
func planning(p *appserver.Permissions) { p.Plans = true }

func TestAModeNeverSoundsStricterThanItIs(t *testing.T) {
	for permissions, want := range map[appserver.Permissions]chat.Mode{
		sandboxed("readOnly", asItIs):           chat.ModeManual,
		sandboxed("readOnly", planning):         chat.ModePlan,
		sandboxed("workspaceWrite", asItIs):     chat.ModeEdits,
		sandboxed("workspaceWrite", planning):   chat.ModePlanAndEdit,
		sandboxed("dangerFullAccess", planning): chat.ModeBypass,
		sandboxed("somethingNew", asItIs):       chat.ModeBypass,

		sandboxed("readOnly", func(p *appserver.Permissions) { p.Reviewer = "auto_review" }): chat.ModeAuto,
		sandboxed("readOnly", func(p *appserver.Permissions) { p.Approvals = `"never"` }):    chat.ModeDontAsk,
	} {
		if got := modeOf(permissions); got != want {
			t.Errorf("%+v is %s, want %s", permissions, got, want)
		}
	}
}

func TestAChosenModeKeepsTheOperatorsProfileIfThatFits(t *testing.T) {
	for _, test := range []struct {
		configured string
		mode       chat.Mode
		want       string
	}{
		{"workspaceWrite", "", "team"},
		{"workspaceWrite", chat.ModeEdits, "team"},
		{"workspaceWrite", chat.ModeManual, ":read-only"},
		{"workspaceWrite", chat.ModePlan, ":read-only"},
		{"readOnly", chat.ModePlan, "team"},
		{"dangerFullAccess", chat.ModeEdits, ":workspace"},
	} {
		got := permissionsFor(test.mode, sandboxed(test.configured, asItIs))
		if got.Profile != test.want || got.Plans != (test.mode == chat.ModePlan) {
			t.Errorf("%+v leads to %+v", test, got)
		}
	}
}
