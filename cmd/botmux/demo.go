package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/sandbox/demopage"
	"github.com/botmux/botmux/internal/sandbox/model"
	"github.com/botmux/botmux/internal/sandbox/ports"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

type demo struct {
	claude, language string
	live, fleet      bool
}

func demoCommand() *cobra.Command {
	var d demo
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Try botmux in a browser, with no Lark tenant",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return d.run(ctx, cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&d.live, "live", false, "use your own signed-in Claude instead of the scripted model")
	cmd.Flags().BoolVar(&d.fleet, "fleet", false, "add a second machine, called "+demoMachine)
	cmd.Flags().StringVar(&d.claude, "claude", "claude", "the Claude Code `executable`")
	cmd.Flags().StringVar(&d.language, "language", "en", "the `language` of the page and of notices: en or zh")
	return cmd
}

// rigOptions finds the executables, and chooses the model.
func (d demo) rigOptions() (rig.Options, error) {
	claude, err := exec.LookPath(d.claude)
	if err != nil {
		return rig.Options{}, fmt.Errorf(
			"%w: install Claude Code, name it with --claude, or use `make demo`, which fetches one", err)
	}
	claude, err = filepath.Abs(claude)
	if err != nil {
		return rig.Options{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return rig.Options{}, err
	}
	options := rig.Options{Botmux: self, Claude: claude}
	if !d.live {
		options.Script = model.Demo(d.language)
	}
	return options, nil
}

func (d demo) pageOptions() demopage.Options {
	suggestions := model.DemoSuggestions[d.language]
	if d.live {
		suggestions = []string{"/help", "/new", "/list", "/status", "/commands", "/diff", "/adopt"}
	}
	if d.fleet {
		suggestions = append([]string{"/machines", "/new " + demoMachine + ": " + suggestions[0], "/join"}, suggestions...)
	}
	return demopage.Options{
		Owner: rig.Owner, Teammate: rig.Teammate, Group: rig.Group,
		Language: d.language, Live: d.live, Suggestions: suggestions,
	}
}

// openConsole has the daemon serve HTTP on loopback, and returns an address that needs no signing in.
func (d demo) openConsole(r *rig.Rig) (url string, err error) {
	address, err := ports.Free()
	token := rand.Text()
	r.Config["http.listen"] = strconv.Quote(address)
	r.Config["http.token"] = strconv.Quote(token)
	return fmt.Sprintf("http://%s/#token=%s&lang=%s", address, token, d.language), err
}

// startAtDesk starts a Claude for /adopt to find.
func startAtDesk(ctx context.Context, r *rig.Rig) error {
	_, err := r.Desk(ctx, "desk", append([]string{r.Claude}, rig.ManualMode...)...)
	return err
}

func (d demo) run(ctx context.Context, out io.Writer) (err error) {
	if model.DemoSuggestions[d.language] == nil {
		return fmt.Errorf("--language is %q: use en or zh", d.language)
	}
	options, err := d.rigOptions()
	if err != nil {
		return err
	}
	r, err := rig.New(options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	r.Config["language"] = strconv.Quote(d.language)
	if err := r.AddTeam(); err != nil {
		return fmt.Errorf("the demo's projects need git: %w", err)
	}
	consoleURL, err := d.openConsole(r)
	if err != nil {
		return err
	}
	if d.fleet {
		stopHost, err := d.startFleet(ctx, r, out)
		if err != nil {
			return err
		}
		defer stopHost()
	} else if err := r.Start(ctx); err != nil {
		return err
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	chatPage := demopage.New(r.Sim, d.pageOptions())
	server := http.Server{Handler: chatPage}
	defer server.Close()      //nolint:errcheck // the demo is over
	go server.Serve(listener) //nolint:errcheck // until Close
	fmt.Fprintf(out, "Open this in a browser:\n\n  %s\n\n", chatPage.URL(listener.Addr()))
	fmt.Fprintf(out, "The console shows every conversation, and its terminal:\n\n  %s\n\n", consoleURL)
	if !d.live {
		if err := startAtDesk(ctx, r); err != nil {
			return err
		}
		fmt.Fprintf(out, "A second Claude waits at a \"desk\" for /adopt. To sit there: tmux -S %s attach\n", r.DeskServer())
	}
	fmt.Fprintf(out, "Ctrl+C ends the demo and removes %s.\n", r.Dir)
	select {
	case <-ctx.Done():
	case <-r.Exited():
		exitStatus := r.Stop(syscall.SIGTERM)
		if exitStatus != 0 {
			return fmt.Errorf("the daemon has ended:\n%s", r.Log())
		}
	}
	return nil
}
