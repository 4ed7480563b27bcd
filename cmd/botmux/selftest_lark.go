package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/operator/doctor"
	"github.com/botmux/botmux/internal/operator/service"
	"github.com/botmux/botmux/internal/support/retry"
)

// defaultOwnerWait is how long the owner has for each step of the self-test on Lark.
const defaultOwnerWait = 2 * time.Minute

func selftestLarkCommand(locate locator) *cobra.Command {
	var test control.LarkTest
	cmd := &cobra.Command{
		Use:   "lark",
		Short: "Try what botmux assumes of Lark on your own tenant, through the running daemon",
		Long: "Try what botmux assumes of Lark on your own tenant, through the running daemon.\n\n" +
			"The bot sends an owner some cards and files in one thread, and asks them to press a button, submit a form,\n" +
			"reply and recall the reply. None of it reaches an agent. The output holds no secret and no chat text.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if test.Wait < time.Second {
				return errors.New("--wait must be a second at least, such as 30s or 5m")
			}
			path, err := locate()
			if err != nil {
				return err
			}
			cfg, err := config.Load(path)
			if err != nil {
				return err
			}
			ctx, stop := untilInterrupted(cmd)
			defer stop()
			return selftestLark(ctx, cfg, test, cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar((*string)(&test.Owner), "owner", "", "the `open_id` of the owner to write to, instead of the first one")
	cmd.Flags().DurationVar(&test.Wait, "wait", defaultOwnerWait, "how long the owner has for each step")
	return cmd
}

// selftestLark has the daemon run the test, and prints its report. It fails unless every assumption was seen to hold.
func selftestLark(ctx context.Context, cfg config.Config, test control.LarkTest, out io.Writer) error {
	brand := cfg.Lark.Domain
	if strings.Contains(brand, "/") {
		brand = "a base URL" // which may be private
	}
	daemon := control.Client(cfg.StateDir)
	status, err := daemon.BriefStatus(ctx)
	if err != nil {
		return fmt.Errorf("the self-test uses the daemon's connection to Lark, but %w", withAdvice(ctx, cfg, err))
	}
	checks := map[control.Verdict][]string{}
	err = daemon.TestLark(ctx, test, func(f control.Finding) {
		if len(checks) == 0 {
			fmt.Fprintf(out, "botmux %s, on %s, in the language %s.\n", status.DescribeVersion(), brand, cfg.Language)
			fmt.Fprint(out, "This report holds no secret and no chat text, so it can go into a bug report.\n\n")
		}
		checks[f.Verdict] = append(checks[f.Verdict], f.Check)
		printFinding(out, doctor.Finding{Check: f.Check, Verdict: doctor.Verdict(f.Verdict), Text: describeFinding(f)})
	})
	if len(checks) > 0 {
		fmt.Fprintln(out)
	}
	switch {
	case ctx.Err() != nil:
		return errors.New("the self-test was interrupted, and the daemon closes its cards")
	case err != nil:
		return err
	}

	held, failed, untried := checks[control.Held], checks[control.Broken], checks[control.Untried]
	if len(failed)+len(untried) == 0 {
		fmt.Fprintf(out, "Lark passed all %d checks.\n", len(held))
		return nil
	}
	summary := fmt.Sprintf("%d checks passed", len(held))
	if failed != nil {
		summary += "; these failed: " + strings.Join(failed, ", ")
	}
	if untried != nil {
		summary += "; these were not tried: " + strings.Join(untried, ", ")
	}
	return errors.New(summary)
}

// describeFinding puts the assumption on the first line, and below it what Lark did and the fix.
func describeFinding(f control.Finding) string {
	if f.Assumption == "" {
		return strings.Join(wrap(f.Observed, ""), "\n")
	}
	lines := wrap(f.Assumption, "")
	for observed := range strings.Lines(f.Observed) {
		lines = append(lines, wrap(observed, "  ")...)
	}
	for fix := range strings.Lines(f.Fix) {
		lines = append(lines, wrap("Fix: "+fix, "  ")...)
	}
	return strings.Join(lines, "\n")
}

// wrap breaks a sentence into lines that fit an 80-column terminal beside a finding's verdict and name.
func wrap(sentence, indent string) []string {
	const width = 60
	var lines []string
	for _, word := range strings.Fields(sentence) {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return lines
}

// selftestLarkWithOwnDaemon runs a daemon for as long as the test takes. It is for the end of setup, when none runs yet.
func selftestLarkWithOwnDaemon(ctx context.Context, path string, out io.Writer) error {
	cfg, err := config.Load(path)
	if err != nil {
		return err
	}
	cfg.Log.Level = "error" // The log shares the terminal with the report.
	daemonCtx, stopDaemon := context.WithCancel(ctx)
	defer stopDaemon()
	daemonErr := make(chan error, 1)
	go func() {
		defer stopDaemon()
		daemonErr <- runDaemon(daemonCtx, cfg, service.Notifier{})
	}()

	awaitConnection(daemonCtx, control.Client(cfg.StateDir))
	testErr := selftestLark(daemonCtx, cfg, control.LarkTest{Wait: defaultOwnerWait}, out)
	stopDaemon()
	if err := <-daemonErr; err != nil {
		return err
	}
	return testErr
}

// awaitConnection gives up after a while, and leaves it to the test to report that there is none.
func awaitConnection(ctx context.Context, daemon control.Client) {
	const timeout, poll = 30 * time.Second, 100 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for ctx.Err() == nil {
		status, err := daemon.BriefStatus(ctx)
		if err == nil && status.Connection.Connected {
			return
		}
		_ = retry.Sleep(ctx, poll) // the loop's condition sees the end of ctx
	}
}
