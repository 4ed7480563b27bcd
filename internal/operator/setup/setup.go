// Package setup is the dialogue that makes a first configuration. It checks what it
// can before it creates an app, and replaces no file unless it is told to.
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
	"time"

	"github.com/skip2/go-qrcode"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent/tmux"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/front/lark"
)

// Answers are those given as flags. What is empty is asked for, or found out.
type Answers struct {
	config.Lark
	Owner, Workdir, Language, Claude string
	Force                            bool
}

type dialogue struct {
	Answers
	path     string
	stateDir string
	// secretInEnv keeps the secret out of the file.
	secretInEnv bool

	terminal *os.File
	lines    *bufio.Reader
	out      io.Writer
}

// Run writes the configuration file at path, which is absolute. Once in has ended, each question takes its default.
func Run(ctx context.Context, path string, given Answers, in *os.File, out io.Writer) error {
	d := &dialogue{Answers: given, path: path, terminal: in, lines: bufio.NewReader(in), out: out}
	for _, step := range []func(context.Context) error{d.mayWrite, d.askMachine, d.findApp, d.findOwner} {
		if err := step(ctx); ctx.Err() != nil {
			again := "botmux setup"
			if d.AppID != "" { // and no second app is made
				again += " --app-id " + d.AppID
			}
			return fmt.Errorf("setup was interrupted: run `%s` to finish it", again)
		} else if err != nil {
			return err
		}
	}
	if err := d.save(); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nWrote %s. The owner is %s.\n", path, d.Owner)
	return nil
}

func (d *dialogue) mayWrite(ctx context.Context) error {
	if _, err := os.Lstat(d.path); err != nil || d.Force {
		return nil //nolint:nilerr // trouble with the directory shows when the draft is written
	}
	if answer := strings.ToLower(d.ask(ctx, d.path+" exists. Replace it? yes or no", "no")); answer != "yes" && answer != "y" {
		return fmt.Errorf("%s was left as it is: replace it with --force, or name another with --config", d.path)
	}
	return nil
}

// askMachine settles all that is not Lark's.
func (d *dialogue) askMachine(ctx context.Context) error {
	if err := tmux.Check(); err != nil {
		return err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return err
	}
	if d.Language == "" {
		usual := "en"
		if strings.HasPrefix(os.Getenv("LANG"), "zh") {
			usual = "zh"
		}
		d.Language = d.ask(ctx, "The language of the bot's notices, en or zh", usual)
	}
	if d.Workdir == "" {
		d.Workdir = d.ask(ctx, "The directory where Claude works; it will trust all that is below", "~/code")
	}
	if d.AppID != "" && d.Domain == "" {
		d.Domain = d.ask(ctx, "The app's brand, feishu or lark", "feishu")
	}
	if d.Workdir = config.Resolve(cwd, d.Workdir); strings.Contains(d.Claude, "/") {
		d.Claude = config.Resolve(cwd, d.Claude)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.MkdirAll(d.Workdir, 0o700); err != nil {
		return fmt.Errorf("%w: name another directory with --workdir", err)
	}
	return d.rehearse()
}

func (d *dialogue) findApp(ctx context.Context) error {
	fromEnv := strings.TrimSpace(os.Getenv(config.EnvSecret))
	switch d.secretInEnv = fromEnv != ""; {
	case d.secretInEnv && (d.AppID == "" || d.AppSecret != ""):
		return fmt.Errorf("%s is set, and would override the app's secret: unset it, or give --app-id alone", config.EnvSecret)
	case d.AppID == "" && d.AppSecret != "":
		return errors.New("--app-secret needs --app-id: give both for an existing app, or neither for a new one")
	case d.AppID == "":
		return d.createApp(ctx)
	}
	if d.AppSecret = cmp.Or(fromEnv, strings.TrimSpace(d.AppSecret)); d.AppSecret == "" {
		d.AppSecret = d.askHidden(ctx, "The app's secret")
	}
	if d.AppSecret == "" {
		return fmt.Errorf("the app's secret is missing: type it, or give it as --app-secret or %s", config.EnvSecret)
	}
	client := d.client()
	if err := client.Probe(ctx); err != nil {
		return fmt.Errorf("%w (here they are --app-id, --app-secret and --domain)", err)
	}
	d.reportScopes(ctx, client)
	return nil
}

func (d *dialogue) createApp(ctx context.Context) error {
	app, err := lark.Register(ctx, d.Domain, func(link string, valid time.Duration) {
		if code, err := qrcode.New(link, qrcode.Low); err == nil { // a link that is too long can still be opened
			fmt.Fprint(d.out, "\n", code.ToSmallString(false))
		}
		fmt.Fprintf(d.out, "\nScan this with Feishu or Lark within %.0f minutes, and confirm the new app. Or open:\n%s\n", valid.Minutes(), link)
	})
	if err != nil {
		return err
	}
	d.Lark, d.Owner = config.Lark(app.Config), cmp.Or(d.Owner, string(app.Owner))
	fmt.Fprintf(d.out, "Created the app %s.\n", d.AppID)
	if err := d.save(); err != nil { // at once, so that no interruption loses the secret
		return err
	}
	d.reportScopes(ctx, d.client())
	return nil
}

func (d *dialogue) client() *lark.Client { return lark.New(lark.Config(d.Lark), zap.NewNop(), nil) }

// reportScopes stops nothing, since an administrator may take days to grant one.
func (d *dialogue) reportScopes(ctx context.Context, client *lark.Client) {
	if err := client.CheckScopes(ctx); err != nil {
		fmt.Fprintln(d.out, "Warning:", err)
	}
}
