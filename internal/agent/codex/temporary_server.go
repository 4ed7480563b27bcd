package codex

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/launch"
	"github.com/botmux/botmux/internal/support/retry"
)

const inquiryTimeout = 30 * time.Second

func ignoreMessage(appserver.Message) {}

// inquire asks Codex itself, by a server that runs only for that and loads no thread. The server trusts the directory.
func (l Launcher) inquire(ctx context.Context, directory string, ask func(context.Context, *appserver.Client) error) error {
	ctx, cancel := context.WithTimeout(ctx, inquiryTimeout)
	defer cancel()
	scratch, err := os.MkdirTemp("", "botmux-codex")
	if err != nil {
		return err
	}
	socket := filepath.Join(scratch, "server.sock")
	defer removeSocket(socket) //nolint:errcheck // it is in the temporary directory

	argv := l.serverArgv(socket, directory)
	server := exec.CommandContext(ctx, argv[0], argv[1:]...)
	server.Dir = directory
	server.Env = launch.WithoutTerminal(l.Env)
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) } // npm's wrapper passes this on
	server.WaitDelay = time.Second
	if err := server.Start(); err != nil {
		return err
	}
	var running sync.WaitGroup
	running.Go(func() {
		_ = server.Wait() // whatever its status, nothing more can be asked
		cancel()
	})
	defer running.Wait()
	defer cancel()

	client, err := dialOnceListening(ctx, socket)
	if err != nil {
		return fmt.Errorf("`%s app-server` did not start: %w", l.Command, err)
	}
	defer client.Close()
	return ask(ctx, client)
}

func dialOnceListening(ctx context.Context, socket string) (*appserver.Client, error) {
	for {
		client, err := appserver.Dial(ctx, socket, ignoreMessage)
		if !errors.Is(err, appserver.ErrNoServer) {
			return client, err
		}
		if err := retry.Sleep(ctx, startPause); err != nil {
			return nil, appserver.ErrNoServer
		}
	}
}

// Catalogue implements agent.Agent.
func (a *Agent) Catalogue(ctx context.Context, _ agent.Checkpoint, directory string) (agent.Catalogue, error) {
	var catalogue agent.Catalogue
	err := a.options.Launcher.inquire(ctx, directory, func(ctx context.Context, client *appserver.Client) error {
		skills, skillsErr := client.Skills(ctx, directory)
		models, modelsErr := client.Models(ctx)
		catalogue = agent.Catalogue{Skills: describeSkills(skills), Models: models}
		return errors.Join(skillsErr, modelsErr)
	})
	return catalogue, err
}

func describeSkills(skills []appserver.Skill) []agent.Skill {
	var described []agent.Skill
	for _, skill := range skills {
		if skill.Enabled {
			described = append(described, agent.Skill{Name: skill.Name, Description: skill.Description, Bundled: skill.Scope == "system"})
		}
	}
	return described
}
