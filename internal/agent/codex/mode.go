package codex

import (
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/chat"
)

// modeOf names permissions by what they let a thread do at most.
func modeOf(permissions appserver.Permissions) chat.Mode {
	sandbox := permissions.SandboxType()
	onlyReads := sandbox == "readOnly"
	switch {
	case sandbox == "":
		return ""
	case !onlyReads && sandbox != "workspaceWrite":
		return chat.ModeBypass
	case permissions.Approvals == `"never"`:
		return chat.ModeDontAsk
	case permissions.Reviewer != "user":
		return chat.ModeAuto
	case permissions.Plans && onlyReads:
		return chat.ModePlan
	case permissions.Plans:
		return chat.ModePlanAndEdit
	case onlyReads:
		return chat.ModeManual
	}
	return chat.ModeEdits
}

// permissionsFor returns those of a mode that was chosen in the chat, or the configured ones if none was.
// The configured ones also stand for the mode that they amount to, since they may keep more out than Codex's own profile.
func permissionsFor(mode chat.Mode, configured appserver.Permissions) appserver.Permissions {
	builtIn := appserver.Permissions{Approvals: `"on-request"`, Reviewer: "user"}
	switch mode {
	case modeOf(configured):
		return configured
	case chat.ModePlan:
		planning := permissionsFor(chat.ModeManual, configured)
		planning.Plans = true
		return planning
	case chat.ModeManual:
		builtIn.Profile = ":read-only"
	case chat.ModeEdits:
		builtIn.Profile = ":workspace"
	default:
		return configured
	}
	return builtIn
}
