package codex

import (
	"context"

	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// permissionsByMode has the modes that can be chosen from the chat. Codex's Plan mode
// alone would only tell the model not to write, so it gets the sandbox that keeps it from that.
var permissionsByMode = map[chat.Mode]appserver.Permissions{
	chat.ModePlan:   {Profile: ":read-only", Collaboration: "plan"},
	chat.ModeManual: {Profile: ":read-only", Collaboration: "default"},
	chat.ModeEdits:  {Profile: ":workspace", Collaboration: "default"},
}

// modeOf names a thread's settings by what they let it do at most.
func modeOf(settings appserver.Settings) chat.Mode {
	sandbox := settings.SandboxPolicy.Type
	isSandboxed := sandbox == "readOnly" || sandbox == "workspaceWrite"
	switch {
	case sandbox == "":
		return ""
	case !isSandboxed:
		return chat.ModeBypass
	case settings.CollaborationMode.Mode == "plan":
		return chat.ModePlan
	case string(settings.ApprovalPolicy) == `"never"`:
		return chat.ModeDontAsk
	case settings.ApprovalsReviewer != "user":
		return chat.ModeAuto
	case sandbox == "readOnly":
		return chat.ModeManual
	}
	return chat.ModeEdits
}

// setMode leaves a thread as it is if the mode is none that can be chosen.
func setMode(ctx context.Context, client *appserver.Client, thread rollout.ThreadID, mode chat.Mode, current appserver.Settings) error {
	permissions, canBeChosen := permissionsByMode[mode]
	if !canBeChosen {
		return nil
	}
	return client.SetPermissions(ctx, thread, permissions, current)
}
