package selftest

import (
	"context"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// subject is all that differs between the tests of two agents.
type subject struct {
	// product is the agent's name as a person installs it.
	product string
	// tested is the version that botmux's own tests run.
	tested agent.Version

	checkVersion   func(ctx context.Context, executable string) (agent.Version, error)
	installCommand func(agent.Version) string
	// preparations come once the executable is found. The last of them leaves the run with a rig.
	preparations func(*run) []check
	// steps are those of the conversation. Each builds on the one before.
	steps func(*person) []check
}

var subjects = map[chat.AgentName]subject{chat.Claude: claudeSubject, chat.Codex: codexSubject}

// Product is the name of an agent as a person installs it.
func Product(name chat.AgentName) string { return subjects[name].product }
