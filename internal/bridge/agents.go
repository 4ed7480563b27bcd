package bridge

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/support/wakeup"
)

// agents are the installed agents by name. A stored conversation may name one that is no longer installed.
type agents map[chat.AgentName]agent.Agent

func (a agents) names() []chat.AgentName { return slices.Sorted(maps.Keys(a)) }

// preferred is the first of chat.AgentNames that is installed.
func (a agents) preferred() chat.AgentName {
	for _, name := range chat.AgentNames {
		if a[name] != nil {
			return name
		}
	}
	return ""
}

func (a agents) traits() map[chat.AgentName]agent.Traits {
	traits := map[chat.AgentName]agent.Traits{}
	for name, installed := range a {
		traits[name] = installed.Traits()
	}
	return traits
}

func (a agents) open(record conversation.Record, changed wakeup.Signal) (agent.Driver, error) {
	installed := a[record.Agent]
	if installed == nil {
		return missingDriver{checkpoint: record.Checkpoint, session: record.Session}, nil
	}
	return installed.Open(record.ID, record.Checkpoint, changed)
}

func (a agents) catalogue(ctx context.Context, of conversation.Record, directory string) (agent.Catalogue, error) {
	installed := a[of.Agent]
	if installed == nil {
		return agent.Catalogue{}, fmt.Errorf("%s is not installed", of.Agent.Title())
	}
	return installed.Catalogue(ctx, of.Checkpoint, directory)
}

func (a agents) hideSecrets(of conversation.Record, directory, text string) string {
	installed := a[of.Agent]
	if installed == nil {
		return text
	}
	return installed.HideSecrets(of.Checkpoint, directory, text)
}

func (a agents) screen(ctx context.Context, of conversation.Record) chat.Screen {
	installed := a[of.Agent]
	if installed == nil {
		return chat.Screen{}
	}
	return installed.Screen(ctx, of.Checkpoint, of.Workdir)
}

// missingDriver stands in for the driver of an agent that is no longer installed. It has no
// process, and keeps the conversation's place in its session for when the agent is back.
type missingDriver struct {
	checkpoint agent.Checkpoint
	session    agent.SessionID
}

func (d missingDriver) Observe(context.Context, time.Time, agent.Query) agent.Report {
	return agent.Report{Checkpoint: d.checkpoint, Session: d.session}
}

func (missingDriver) Do(context.Context, agent.Effect) error { return nil }

func (missingDriver) Close() {}
