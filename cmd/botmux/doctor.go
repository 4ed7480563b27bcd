package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/botmux/botmux/internal/operator/doctor"
)

func doctorCommand(locate locator) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check all that botmux depends on, and name each fix",
		Args:  cobra.NoArgs,
		RunE:  runChecks(locate, doctor.Run),
	}
}

// checks is doctor.Run, or a part of it.
type checks = func(ctx context.Context, path, version string, onFinding func(doctor.Finding))

// runChecks makes a command that prints each finding, and fails if a check does.
func runChecks(locate locator, run checks) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		path, err := locate()
		if err != nil {
			return err
		}
		var failed []string
		run(cmd.Context(), path, ownVersion(), func(f doctor.Finding) {
			printFinding(cmd.OutOrStdout(), f)
			if f.Verdict == doctor.Failed {
				failed = append(failed, f.Check)
			}
		})
		if failed != nil {
			return fmt.Errorf("these checks failed: %s", strings.Join(failed, ", "))
		}
		return nil
	}
}

// printFinding prints the verdict, the check and the text in columns.
func printFinding(w io.Writer, f doctor.Finding) {
	label := fmt.Sprintf("%-6s%-13s", f.Verdict, f.Check)
	for line := range strings.SplitSeq(f.Text, "\n") {
		fmt.Fprintln(w, strings.TrimRight(label+line, " "))
		label = strings.Repeat(" ", len(label))
	}
}
