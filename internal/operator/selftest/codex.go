package selftest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/botmux/botmux/internal/agent/codex"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

var codexSubject = subject{
	product:        "Codex",
	tested:         codex.TestedVersion,
	checkVersion:   codex.CheckVersion,
	installCommand: codex.InstallCommand,
	preparations: func(r *run) []check {
		return []check{
			{"sandbox", r.prepareCodexSandbox},
			{"protocol", r.checkProtocol},
		}
	},
	steps: func(p *person) []check {
		return []check{
			{"start", p.start},
			{"message", p.sendShort},
			{"terminal", p.lookAtTerminal},
			{"tall message", p.sendTall},
			{"approval", p.approveCommand},
			{"patch", p.approvePatch},
			{"restart", p.approveAfterCrash},
			{"stop", p.stop},
			{"clear", p.clear},
		}
	},
}

func (r *run) checkProtocol(ctx context.Context) (string, error) {
	return "it has every method that botmux needs", codex.CheckProtocol(ctx, r.executable, r.version)
}

func (r *run) prepareCodexSandbox(ctx context.Context) (string, error) {
	if err := r.makeRig(rig.Options{Codex: r.executable}); err != nil {
		return "", err
	}
	temp := filepath.Join(r.rig.Dir, "tmp") // Codex does not set up its helpers in a HOME that is within this
	if err := os.Mkdir(temp, 0o700); err != nil {
		return "", err
	}
	r.rig.Env = append(r.rig.Env, "TMPDIR="+temp)
	if err := checkCodexKeepsToHome(ctx, r.rig); err != nil {
		return "", err
	}
	return sandboxText, checkCodexProvider(ctx, r.rig)
}

// checkCodexKeepsToHome finds out whether the command takes its settings from the rig's HOME, before an app-server could
// open the person's own sign-in and sessions. It has Codex show an MCP server that only this HOME lists, and that is turned off.
func checkCodexKeepsToHome(ctx context.Context, r *rig.Rig) error {
	file, err := os.OpenFile(filepath.Join(r.Home, ".codex", "config.toml"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "\n[mcp_servers.%s]\ncommand = \"true\"\nenabled = false\n", markerServer)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := runInRig(ctx, r, r.Codex, "mcp", "get", markerServer); err != nil {
		return fmt.Errorf("%s does not keep to a throwaway HOME (`codex mcp get`: %w).\n"+
			"If it is a script that needs your HOME or sets CODEX_HOME, name the Codex that it starts with --codex", r.Codex, err)
	}
	return nil
}

// checkCodexProvider fails if a wrapper's flags or the machine's settings would take Codex to a model that costs money.
func checkCodexProvider(ctx context.Context, r *rig.Rig) error {
	provider, err := codex.ReadProvider(ctx, r.Codex, nil, r.Env)
	if err != nil {
		return fmt.Errorf("%s did not say which model it would call (%w).\nTo get the version that botmux is tested with, run `%s`",
			r.Codex, err, codex.InstallCommand(codex.TestedVersion))
	}
	if provider.URL != r.ModelURL()+"/v1" {
		return fmt.Errorf("%s would not call the scripted model, so the test could reach a real one.\n"+
			"If it is a script that chooses a provider, name the Codex that it starts with --codex. "+
			"If /etc/codex does, try this version on a machine without that setting", r.Codex)
	}
	return nil
}

func (p *person) lookAtTerminal(ctx context.Context) (string, error) {
	showsAnswer := func() bool { return strings.Contains(p.screen(ctx), shortAnswer) }
	return "it shows the same session", p.await(ctx, "the terminal does not show the answer", showsAnswer)
}

func (p *person) approvePatch(ctx context.Context) (string, error) {
	card, err := p.ask(ctx, patchRequest)
	if err != nil {
		return "", err
	}
	return "a patch waited for the card with its diff, and was then applied", p.allow(ctx, patchRequest, card)
}

func (p *person) approveAfterCrash(ctx context.Context) (string, error) {
	card, err := p.ask(ctx, crashRequest)
	if err != nil {
		return "", err
	}
	p.rig.Stop(syscall.SIGKILL)
	if err := p.rig.Start(ctx); err != nil {
		return "", err
	}
	if err := p.allow(ctx, crashRequest, card); err != nil {
		return "", err
	}
	if runs := p.model.crashRuns.Load(); runs != 1 {
		return "", fmt.Errorf("the message reached the model %d times", runs)
	}
	return "a turn and its open card outlived kill -9 of the daemon", nil
}
