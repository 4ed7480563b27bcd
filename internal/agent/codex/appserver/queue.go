package appserver

import (
	"context"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// Part is a text or a picture of a prompt.
type Part struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	Path string `json:"path,omitempty"`
}

// Text is a part that is only ever text: "!" and "/" mean nothing in it.
func Text(text string) Part { return Part{Type: "text", Text: text} }

// Picture is a part that Codex reads from a file.
func Picture(path string) Part { return Part{Type: "localImage", Path: path} }

// IsPicture reports whether the part was made by Picture.
func (p Part) IsPicture() bool { return p.Path != "" }

// Queued is a prompt that waits in a thread's queue.
type Queued struct {
	ID     string
	Client rollout.ClientID `json:"clientUserMessageId"`
}

// Enqueue gives a prompt a turn of its own. The same client id twice runs twice.
// The queue outlives the server, and an interrupt pauses it.
func (c *Client) Enqueue(ctx context.Context, thread rollout.ThreadID, client rollout.ClientID, prompt []Part) error {
	return c.call(ctx, methodEnqueue, object{"threadId": thread, "clientUserMessageId": client, "input": prompt}, nil)
}

// Queue lists the prompts that wait. The thread need not be loaded.
func (c *Client) Queue(ctx context.Context, thread rollout.ThreadID) ([]Queued, error) {
	return listAll[Queued](ctx, c, methodListQueue, object{"threadId": thread})
}

// StartQueued runs a prompt of a paused queue. It is refused if that has left the queue.
func (c *Client) StartQueued(ctx context.Context, thread rollout.ThreadID, prompt Queued) error {
	return c.call(ctx, methodStartQueued, object{"threadId": thread, "queuedSubmissionId": prompt.ID}, nil)
}

// DeleteQueued takes a prompt out of the queue.
func (c *Client) DeleteQueued(ctx context.Context, thread rollout.ThreadID, prompt Queued) error {
	return c.call(ctx, methodDeleteQueued, object{"threadId": thread, "queuedSubmissionId": prompt.ID}, nil)
}

// Steer adds words to a running turn. They are lost if that is interrupted before the model has read them.
func (c *Client) Steer(ctx context.Context, thread rollout.ThreadID, turn rollout.TurnID, client rollout.ClientID, words string) error {
	params := object{"threadId": thread, "expectedTurnId": turn, "clientUserMessageId": client, "input": []Part{Text(words)}}
	return c.call(ctx, methodSteer, params, nil)
}
