package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/agent/claude"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/rotation"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/rig"
	"github.com/botmux/botmux/internal/transcript/follow"
)

const contractConversation chat.ConversationID = "c1"

// hookRelay stands in for the daemon, and hands every hook call to the one conversation.
type hookRelay struct {
	control.Daemon
	claude *claude.Agent
}

func (r hookRelay) Hook(ctx context.Context, caller int, encoded json.RawMessage) (json.RawMessage, error) {
	var call hook.Call
	if err := json.Unmarshal(encoded, &call); err != nil {
		return nil, err
	}
	return json.Marshal(r.claude.Hook(ctx, contractConversation, caller, call))
}

func TestClaudePassesTheAgentContract(t *testing.T) {
	t.Parallel()
	agenttest.Contract(t, func(t *testing.T) agenttest.Subject {
		w := newWorld(t, larksim.Options{})
		w.check(errors.Join(w.WriteConfig(), os.Mkdir(w.StateDir, 0o700)))
		w.hold(agenttest.PromptThatHangs)
		w.play(agenttest.PromptThatAsks, model.Bash("touch x"))
		return agenttest.Subject{
			Agent:        w.startClaudeAgent(),
			Conversation: contractConversation,
			Directory:    w.Workdir,
			Now:          time.Now,
			Pause:        func() { time.Sleep(20 * time.Millisecond) },
			Prompts:      w.prompts,
			Kill:         func(p agent.Process) { w.check(syscall.Kill(p.PID, syscall.SIGKILL)) },
			StartAtDesk: func(prompt string) string {
				w.sitDown("work", newClaude).turn(prompt)
				// The agent runs in this process, and looks for tmux servers where TestMain has said.
				servers := filepath.Dir(string(w.DeskServer()))
				link := filepath.Join(os.Getenv("TMUX_TMPDIR"), filepath.Base(servers))
				w.check(os.Symlink(servers, link))
				t.Cleanup(func() { w.check(os.Remove(link)) })
				return "work"
			},
		}
	})
}

// unusedStreams are never run.
func unusedStreams() *convstream.Projections {
	noMessage := func(chat.ConversationID, string) chat.MessageID { return "" }
	return convstream.NewProjections(convstream.NewMemory(zap.NewNop()), zap.NewNop(), noMessage)
}

// startClaudeAgent runs the agent and the socket for its hooks, with no daemon around them.
func (w *world) startClaudeAgent() *claude.Agent {
	watcher, err := follow.NewWatcher()
	w.check(err)
	socket, err := control.Listen(w.StateDir)
	w.check(err)
	subject := claude.New(claude.Options{
		Launcher:      terminal.Launcher{StateDir: w.StateDir, Self: botmux, Config: w.ConfigPath, Command: newClaude, Args: rig.ManualMode, Env: w.Env},
		AttachmentDir: func(chat.ConversationID) string { return w.file("attachments") },
		Watcher:       watcher,
		Streams:       unusedStreams(),
		OnRotation:    func(rotation.Rule) {},
		Log:           zap.NewNop(),
	})
	var running sync.WaitGroup
	w.t.Cleanup(running.Wait)
	running.Go(func() { _ = watcher.Run(w.t.Context()) })
	running.Go(func() { _ = control.Serve(w.t.Context(), socket, hookRelay{claude: subject}) })
	return subject
}
