package appserver

import (
	"context"
	"encoding/json"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// Settings are those of a thread's next turn.
type Settings struct {
	Model                         string
	ApprovalPolicy, SandboxPolicy json.RawMessage
	ApprovalsReviewer             string
	ActivePermissionProfile       struct{ ID string }
	CollaborationMode             struct {
		Mode     string
		Settings struct {
			Effort json.RawMessage `json:"reasoning_effort"`
		}
	}
}

// Permissions say what a thread may do without asking a person. Their field tags are part of botmux's state format.
type Permissions struct {
	// Profile names the sandbox. If that has no name, Sandbox describes it, as JSON.
	Profile string `json:"profile,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
	// Approvals is JSON too: a name, or an object with a rule for each kind of request. Reviewer is who answers them.
	Approvals string `json:"approvals"`
	Reviewer  string `json:"reviewer"`
	// Plans says that the model is told to plan. It does not keep the model from writing.
	Plans bool `json:"plans,omitempty"`
}

// Permissions returns that part of the settings.
func (s Settings) Permissions() Permissions {
	return Permissions{
		Profile:   s.ActivePermissionProfile.ID,
		Sandbox:   string(s.SandboxPolicy),
		Approvals: string(s.ApprovalPolicy),
		Reviewer:  s.ApprovalsReviewer,
		Plans:     s.CollaborationMode.Mode == "plan",
	}
}

// SandboxType is "readOnly", "workspaceWrite", or the name of a way to run with no sandbox.
func (p Permissions) SandboxType() string {
	var sandbox struct{ Type string }
	_ = json.Unmarshal([]byte(p.Sandbox), &sandbox) // it stays empty if the server has named none
	return sandbox.Type
}

// SetPermissions gives a thread other permissions than its current settings have. Its model stays.
func (c *Client) SetPermissions(ctx context.Context, thread rollout.ThreadID, to Permissions, current Settings) error {
	if to == current.Permissions() {
		return nil
	}
	collaboration := "default"
	if to.Plans {
		collaboration = "plan"
	}
	params := object{
		"threadId":          thread,
		"approvalPolicy":    json.RawMessage(to.Approvals),
		"approvalsReviewer": to.Reviewer,
		"collaborationMode": object{
			"mode":     collaboration,
			"settings": object{"model": current.Model, "reasoning_effort": current.CollaborationMode.Settings.Effort},
		},
	}
	if to.Profile != "" {
		params["permissions"] = to.Profile
	} else {
		params["sandboxPolicy"] = json.RawMessage(to.Sandbox)
	}
	return c.call(ctx, methodUpdateSettings, params, nil)
}

// ConfiguredPermissions are those that a new thread gets in a directory. They depend on several layers
// of settings, so Codex is asked for a thread, which leaves no record and has no turn.
func (c *Client) ConfiguredPermissions(ctx context.Context, directory string) (Permissions, error) {
	sample, err := c.subscribe(ctx, methodStartThread, object{"cwd": directory, "ephemeral": true})
	if err != nil {
		return Permissions{}, err
	}
	return sample.Settings.Permissions(), c.call(ctx, methodUnsubscribe, object{"threadId": sample.Thread.ID}, nil)
}

// SetModel changes the model from the thread's next turn on.
func (c *Client) SetModel(ctx context.Context, thread rollout.ThreadID, model string) error {
	return c.call(ctx, methodUpdateSettings, object{"threadId": thread, "model": model}, nil)
}

// Instruct adds instructions for the model to a thread that is loaded already.
func (c *Client) Instruct(ctx context.Context, thread rollout.ThreadID, text string) error {
	message := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": text}}}
	return c.call(ctx, methodInject, object{"threadId": thread, "items": []object{message}}, nil)
}
