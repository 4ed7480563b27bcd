package appserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/botmux/botmux/internal/agent/codex/rollout"
)

// The methods that botmux calls.
const (
	methodInitialize     Method = "initialize"
	methodReadConfig     Method = "config/read"
	methodListModels     Method = "model/list"
	methodListSkills     Method = "skills/list"
	methodStartThread    Method = "thread/start"
	methodResumeThread   Method = "thread/resume"
	methodUnsubscribe    Method = "thread/unsubscribe"
	methodInject         Method = "thread/inject_items"
	methodReadThread     Method = "thread/read"
	methodNameThread     Method = "thread/name/set"
	methodListThreads    Method = "thread/list"
	methodListLoaded     Method = "thread/loaded/list"
	methodUpdateSettings Method = "thread/settings/update"
	methodCompact        Method = "thread/compact/start"
	methodEnqueue        Method = "thread/queue/add"
	methodListQueue      Method = "thread/queue/list"
	methodStartQueued    Method = "thread/queue/start"
	methodDeleteQueued   Method = "thread/queue/delete"
	methodListShells     Method = "thread/backgroundTerminals/list"
	methodEndShell       Method = "thread/backgroundTerminals/terminate"
	methodSteer          Method = "turn/steer"
	methodInterrupt      Method = "turn/interrupt"
)

// Methods are all that botmux calls. A Codex that lacks one cannot be relied on.
var Methods = []Method{
	methodInitialize, methodReadConfig, methodListModels, methodListSkills,
	methodStartThread, methodResumeThread, methodReadThread, methodNameThread, methodListThreads, methodListLoaded,
	methodUnsubscribe, methodInject, methodUpdateSettings, methodCompact,
	methodEnqueue, methodListQueue, methodStartQueued, methodDeleteQueued,
	methodListShells, methodEndShell, methodSteer, methodInterrupt,
}

// page is the result of a call that lists something. NextCursor is empty on the last one.
type page[Entry any] struct {
	Data       []Entry
	NextCursor string
}

// listAll reads every page of a list.
func listAll[Entry any](ctx context.Context, c *Client, method Method, params object) ([]Entry, error) {
	var entries []Entry
	for {
		var result page[Entry]
		if err := c.call(ctx, method, params, &result); err != nil {
			return nil, err
		}
		entries = append(entries, result.Data...)
		if result.NextCursor == "" {
			return entries, nil
		}
		params["cursor"] = result.NextCursor
	}
}

// Overrides replace the configuration's settings for one thread. Those that are empty replace nothing.
type Overrides struct{ Directory, Model, Instructions string }

func (o Overrides) params() object {
	params := object{}
	for name, value := range map[string]string{"cwd": o.Directory, "model": o.Model, "developerInstructions": o.Instructions} {
		if value != "" {
			params[name] = value
		}
	}
	return params
}

// StartThread begins a thread, which has no rollout until it gets a name or a prompt.
func (c *Client) StartThread(ctx context.Context, with Overrides) (Subscription, error) {
	return c.subscribe(ctx, methodStartThread, with.params())
}

// ResumeThread subscribes to a thread, which the server loads if need be. The requests that are open come again.
func (c *Client) ResumeThread(ctx context.Context, thread rollout.ThreadID, with Overrides) (Subscription, error) {
	params := with.params()
	params["threadId"] = thread
	params["excludeTurns"] = true
	params["initialTurnsPage"] = object{"limit": 1, "itemsView": "full"}
	return c.subscribe(ctx, methodResumeThread, params)
}

func (c *Client) subscribe(ctx context.Context, method Method, params object) (Subscription, error) {
	var result struct {
		Settings
		Thread           Thread
		Sandbox          json.RawMessage
		InitialTurnsPage page[Turn]
	}
	err := c.call(ctx, method, params, &result)
	subscription := Subscription{Thread: result.Thread, Settings: result.Settings}
	subscription.Settings.SandboxPolicy = result.Sandbox
	if turns := result.InitialTurnsPage.Data; len(turns) > 0 {
		subscription.LastTurn = turns[0]
	}
	return subscription, err
}

// LacksRollout reports whether ResumeThread has failed because Codex has no record of the thread.
func LacksRollout(err error) bool {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && strings.HasPrefix(refusal.Message, "no rollout found")
}

// HasAnotherWriter reports whether ResumeThread has failed because another process has the thread loaded.
func HasAnotherWriter(err error) bool {
	refusal, isRefusal := errors.AsType[*Refusal](err)
	return isRefusal && strings.HasSuffix(refusal.Message, "already has an active writer")
}

// ReadThread describes a thread, and neither loads it nor subscribes to it.
func (c *Client) ReadThread(ctx context.Context, thread rollout.ThreadID) (Thread, error) {
	var result struct{ Thread Thread }
	err := c.call(ctx, methodReadThread, object{"threadId": thread}, &result)
	return result.Thread, err
}

// NameThread also makes the thread's rollout, if it has none.
func (c *Client) NameThread(ctx context.Context, thread rollout.ThreadID, name string) error {
	return c.call(ctx, methodNameThread, object{"threadId": thread, "name": name}, nil)
}

// RecentThreads lists those that people have used, the latest first.
func (c *Client) RecentThreads(ctx context.Context, limit int) ([]Thread, error) {
	var result page[Thread]
	err := c.call(ctx, methodListThreads, object{"limit": limit, "sortKey": "updated_at"}, &result)
	return result.Data, err
}

// LoadedThreads describes those that the server has in memory.
func (c *Client) LoadedThreads(ctx context.Context) ([]Thread, error) {
	loaded, err := listAll[rollout.ThreadID](ctx, c, methodListLoaded, object{})
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, id := range loaded {
		thread, err := c.ReadThread(ctx, id)
		if IsRefusal(err) {
			continue // it has just been closed
		} else if err != nil {
			return nil, err
		}
		threads = append(threads, thread)
	}
	return threads, nil
}

// Compact starts a turn that summarises the thread.
func (c *Client) Compact(ctx context.Context, thread rollout.ThreadID) error {
	return c.call(ctx, methodCompact, object{"threadId": thread}, nil)
}

// Interrupt ends a turn. The commands that it has started run on.
func (c *Client) Interrupt(ctx context.Context, thread rollout.ThreadID, turn rollout.TurnID) error {
	return c.call(ctx, methodInterrupt, object{"threadId": thread, "turnId": turn}, nil)
}

// Shell is a command that still runs.
type Shell struct {
	ItemID             rollout.ItemID
	ProcessID, Command string
}

// Shells lists a thread's commands that still run.
func (c *Client) Shells(ctx context.Context, thread rollout.ThreadID) ([]Shell, error) {
	return listAll[Shell](ctx, c, methodListShells, object{"threadId": thread})
}

// EndShell ends one of them.
func (c *Client) EndShell(ctx context.Context, thread rollout.ThreadID, shell Shell) error {
	return c.call(ctx, methodEndShell, object{"threadId": thread, "processId": shell.ProcessID}, nil)
}

// Instructions are those that the configuration adds for the model in a directory.
func (c *Client) Instructions(ctx context.Context, directory string) (string, error) {
	var result struct {
		Config struct {
			Instructions string `json:"developer_instructions"`
		}
	}
	err := c.call(ctx, methodReadConfig, object{"cwd": directory}, &result)
	return result.Config.Instructions, err
}

// Models names those that Codex offers.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	entries, err := listAll[struct{ Model string }](ctx, c, methodListModels, object{})
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Model)
	}
	return names, err
}

// Skill is one that Codex has found. Scope is "system" for one that comes with it.
type Skill struct {
	Name, Description, Scope string
	Enabled                  bool
}

// Skills lists those that Codex finds in a directory.
func (c *Client) Skills(ctx context.Context, directory string) ([]Skill, error) {
	entries, err := listAll[struct{ Skills []Skill }](ctx, c, methodListSkills, object{"cwds": []string{directory}})
	var skills []Skill
	for _, entry := range entries {
		skills = append(skills, entry.Skills...)
	}
	return skills, err
}
