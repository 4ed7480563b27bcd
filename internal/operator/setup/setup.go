// Package setup is the dialogue that makes a first configuration. It checks what it
// can before it creates an app, and replaces no file unless it is told to. It also repairs an app that lacks rights,
// and joins a machine to a fleet.
package setup

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
)

// Answers holds what was given as flags. Setup asks for what is empty, or finds it out.
type Answers struct {
	config.Lark
	Commands
	Owner, Workdir, Language string
	Force                    bool
}

// dialogue is one run of setup, with the answers so far.
type dialogue struct {
	Answers
	path     string
	stateDir string
	// secretInEnv keeps the secret out of the file.
	secretInEnv bool

	terminal *os.File
	lines    *bufio.Reader
	hasAsked bool
	out      io.Writer
}

// Run writes the configuration file at path, which is absolute. Once in has ended, each question takes its default.
// It reports whether the person wants the self-test on Lark to follow.
func Run(ctx context.Context, path string, given Answers, in *os.File, out io.Writer) (wantsSelfTest bool, err error) {
	d := &dialogue{Answers: given, path: path, terminal: in, lines: bufio.NewReader(in), out: out}
	steps := []func(context.Context) error{d.confirmOverwrite, d.askLocalSettings, d.findApp, d.findOwner}
	for _, step := range steps {
		err := step(ctx)
		if ctx.Err() != nil {
			return false, d.interrupted()
		}
		if err != nil {
			return false, err
		}
	}
	if err := d.save(); err != nil {
		return false, err
	}
	fmt.Fprintf(out, "\nWrote %s. The owner is %s.\n", path, d.Owner)
	fmt.Fprintln(out, d.describeAgents())
	return d.offerSelfTest(ctx), nil
}

// offerSelfTest asks only a person who has been answering at a terminal, so that no script is left waiting.
// Nor does it ask while a daemon runs: that still has the old configuration, and a second one cannot start beside it.
func (d *dialogue) offerSelfTest(ctx context.Context) bool {
	_, isTerminal := terminalSize(d.terminal)
	if !isTerminal || !d.hasAsked {
		return false
	}
	if _, err := control.Client(d.stateDir).Status(ctx); !errors.Is(err, control.ErrDown) {
		return false
	}
	return d.askYesOrNo(ctx, "\nTry the bot on Lark now? It takes two minutes, with Lark at hand.", "yes")
}

// interrupted returns the error that says how to finish the setup.
func (d *dialogue) interrupted() error {
	command := "botmux setup"
	if d.AppID != "" {
		command += " --app-id " + d.AppID // so that no second app is created
	}
	return fmt.Errorf("setup was interrupted: run `%s` to finish it", command)
}

// confirmOverwrite returns an error if the file exists and must not be replaced.
func (d *dialogue) confirmOverwrite(ctx context.Context) error {
	if _, err := os.Lstat(d.path); err != nil || d.Force {
		return nil //nolint:nilerr // trouble with the directory shows when the draft is written
	}
	replaces := d.askYesOrNo(ctx, d.path+" exists. Replace it?", "no")
	if !replaces {
		return fmt.Errorf("%s was left as it is: replace it with --force, or name another with --config", d.path)
	}
	return nil
}

// askLocalSettings asks for and checks everything that needs no call to Lark.
func (d *dialogue) askLocalSettings(ctx context.Context) error {
	if err := tmux.Check(); err != nil {
		return err
	}

	if d.Language == "" {
		suggestion := "en"
		if strings.HasPrefix(os.Getenv("LANG"), "zh") {
			suggestion = "zh"
		}
		d.Language = d.ask(ctx, "The language of the bot's notices, en or zh", suggestion)
	}
	if err := d.askWorkdir(ctx); err != nil {
		return err
	}
	if d.Domain == "" {
		d.Domain = d.ask(ctx, "The brand that you use, feishu (飞书) or lark", "feishu")
	}
	return d.checkAnswers()
}

// askWorkdir also makes that directory, and makes the paths among the answers absolute.
func (d *dialogue) askWorkdir(ctx context.Context) error {
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if d.Workdir == "" {
		d.Workdir = d.ask(ctx, "The directory where the agent works; it will trust all that is below", "~/code")
	}
	d.Workdir = config.Resolve(cwd, d.Workdir)
	d.resolveCommands(cwd)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Workdir, 0o700); err != nil {
		return fmt.Errorf("%w: name another directory with --workdir", err)
	}
	return nil
}

// findApp creates an app, or checks the credentials of an existing one.
func (d *dialogue) findApp(ctx context.Context) error {
	fromEnv := strings.TrimSpace(os.Getenv(config.EnvSecret))
	d.secretInEnv = fromEnv != ""
	switch {
	case d.secretInEnv && (d.AppID == "" || d.AppSecret != ""):
		return fmt.Errorf("%s is set, and would override the app's secret: unset it, or give --app-id alone",
			config.EnvSecret)
	case d.AppID == "" && d.AppSecret != "":
		return errors.New("--app-secret needs --app-id: give both for an existing app, or neither for a new one")
	case d.AppID == "":
		return d.createApp(ctx)
	}
	d.AppSecret = cmp.Or(fromEnv, strings.TrimSpace(d.AppSecret))
	if d.AppSecret == "" {
		d.AppSecret = d.askHidden(ctx, "The app's secret")
	}
	if d.AppSecret == "" {
		return fmt.Errorf("the app's secret is missing: type it, or give it as --app-secret or %s", config.EnvSecret)
	}
	if err := newClient(d.Lark).Probe(ctx); err != nil {
		return fmt.Errorf("%w (here they are --app-id, --app-secret and --domain)", err)
	}
	d.warnOfMissingGrants(ctx)
	return nil
}

func (d *dialogue) createApp(ctx context.Context) error {
	app, err := scan(ctx, d.Lark, d.out)
	if err != nil {
		return fmt.Errorf("%w: run `botmux setup` again, or give an existing app with --app-id", err)
	}
	d.Lark = config.Lark(app.Config)
	d.Owner = cmp.Or(d.Owner, string(app.Owner))
	fmt.Fprintf(d.out, "Created the app %s.\n", d.AppID)
	if err := d.save(); err != nil { // at once, so that no interruption loses the secret
		return err
	}
	d.warnOfMissingGrants(ctx)
	return nil
}

// warnOfMissingGrants says what the app lacks. Even a new one may, since Lark is free to ignore what
// the QR code asks for. Setup goes on, since an administrator may take days to grant it.
func (d *dialogue) warnOfMissingGrants(ctx context.Context) {
	grants := listGrants(ctx, d.Lark)
	if grants.areComplete() {
		fmt.Fprintln(d.out, "It has all the scopes, events and callbacks that botmux needs.")
	}
	for _, err := range []error{grants.scopes.Err(), grants.subscriptions.Err()} {
		if err != nil {
			fmt.Fprintln(d.out, "Warning:", err)
		}
	}
}
