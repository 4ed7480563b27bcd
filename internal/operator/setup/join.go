package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/link/fleet"
)

const hostHeading = "# Written by botmux join. docs/fleet.md explains these keys, and docs/configuration.md the others.\n" +
	"# [access] and the directories below decide who works on this machine, and where.\n\n"

// hostFile has the keys that join writes.
type hostFile struct {
	StateDir string `toml:"state_dir"`
	Progress string `toml:"progress"`
	Agent    string `toml:"agent,omitempty"`
	Fleet    struct {
		Front string `toml:"front"`
	} `toml:"fleet"`
	Access accessSection `toml:"access"`
	Claude claudeSection `toml:"claude"`
	Codex  codexSection  `toml:"codex,omitempty"`
	Limits struct {
		MaxAge string `toml:"max_age"`
	} `toml:"limits"`
}

// JoinAnswers holds what was given as flags. Join asks for the workdir if that is empty.
type JoinAnswers struct {
	Commands
	Name, Workdir string
	Force         bool
}

// Join makes this machine a host of the token's front, and writes its configuration at path, which is absolute.
// It checks all that it can first, so that a mistake does not spend the token.
func Join(ctx context.Context, path string, token fleet.Token, given JoinAnswers, in *os.File, out io.Writer) (fleet.Admission, error) {
	answers := Answers{Workdir: given.Workdir, Commands: given.Commands, Force: given.Force}
	d := &dialogue{Answers: answers, path: path, terminal: in, lines: bufio.NewReader(in), out: out}
	for _, step := range []func(context.Context) error{d.confirmOverwrite, d.askWorkdir} {
		if err := cmp.Or(step(ctx), ctx.Err()); err != nil {
			return fleet.Admission{}, err
		}
	}
	stateHome := filepath.Dir(config.Resolve(".", config.DefaultStateDir()))
	if err := errors.Join(tmux.Check(), os.MkdirAll(stateHome, 0o700), d.checkHost(token)); err != nil {
		return fleet.Admission{}, fmt.Errorf("%w\nNothing was written, and the token is unused; `botmux join --help` has the flags", err)
	}

	before, _ := config.Load(path) // there may be none
	keys, admission, err := fleet.Join(ctx, token, given.Name)
	if err != nil {
		return admission, err
	}
	if err := d.saveHost(token, keys, admission, unusedDir(filepath.Join(stateHome, "botmux-"+admission.Name))); err != nil {
		return admission, fmt.Errorf("%w: mend that, send `/machines remove %s` in the chat, and join again with a new token", err, admission.Name)
	}
	warnOfEarlierMembership(out, before)
	fmt.Fprintln(out, d.describeAgents())
	return admission, nil
}

// warnOfEarlierMembership is for a configuration that has been replaced. The front may still send its person's conversations to that machine.
func warnOfEarlierMembership(out io.Writer, replaced config.Config) {
	keys, err := fleet.HostKeys(replaced.FleetDir())
	if err != nil || !replaced.Fleet.IsHost() {
		return
	}
	fmt.Fprintf(out, "Warning: this file was that of the machine %s. If /machines still lists that, send `/machines remove %[1]s`.\n", keys.Name)
	fmt.Fprintf(out, "Its state stays in %s. To end its agents: tmux -S %q kill-server\n", replaced.StateDir, tmux.Private(replaced.StateDir))
}

// unusedDir keeps a machine that joins anew from taking over the conversations of an earlier membership, or of a front.
func unusedDir(wanted string) string {
	dir := wanted
	for number := 2; ; number++ {
		if _, err := os.Lstat(dir); err != nil {
			return dir
		}
		dir = fmt.Sprint(wanted, ".", number)
	}
}

func (d *dialogue) checkHost(token fleet.Token) error {
	// These stand for what the front has yet to say.
	placeholders := fleet.Admission{Owners: []chat.UserID{"ou_"}, MaxAge: time.Hour, Progress: config.ProgressLive}
	text, err := d.hostText(token, placeholders, config.DefaultStateDir())
	if err != nil {
		return err
	}
	cfg, err := d.loadDraft(text)
	if err != nil {
		return err
	}
	return cfg.Check()
}

func (d *dialogue) saveHost(token fleet.Token, keys fleet.Keys, admission fleet.Admission, stateDir string) error {
	text, err := d.hostText(token, admission, stateDir)
	if err != nil {
		return err
	}
	if err := keys.Save(config.Config{StateDir: stateDir}.FleetDir()); err != nil {
		return err
	}
	return saveConfig(d.path, text)
}

func (d *dialogue) hostText(token fleet.Token, admission fleet.Admission, stateDir string) ([]byte, error) {
	f := hostFile{StateDir: stateDir, Progress: admission.Progress, Agent: d.agentKey(), Access: ownedBy(admission.Owners...)}
	f.Claude = d.claudeSection()
	f.Codex.Command = d.Codex
	f.Fleet.Front = token.URL
	f.Limits.MaxAge = admission.MaxAge.String()
	return encode(hostHeading, f)
}
