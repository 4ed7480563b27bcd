package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func replayCommand() *cobra.Command {
	var r replay
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Print what the bridge makes of a Claude Code transcript or a Codex rollout",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.file = args[0]
			r.printer.out = bufio.NewWriter(cmd.OutOrStdout())
			r.notes = cmd.ErrOrStderr()
			err := r.run()
			return errors.Join(err, r.printer.out.Flush())
		},
	}
	cmd.Flags().BoolVar(&r.printer.json, "json", false, "print a line of JSON for each turn or entry")
	cmd.Flags().BoolVar(&r.wantsPath, "path", false, "print the active path instead of the turns")
	return cmd
}

// replay is one run of the command.
type replay struct {
	file      string
	wantsPath bool
	printer   replayPrinter
	notes     io.Writer
}

// replayGCPercent is higher than the daemon's, since nearly all that replay reads is garbage at once.
// A still higher one takes more memory and saves next to no time.
const replayGCPercent = 200

// lineCounts says how much of a file could be read.
type lineCounts struct{ readable, unreadable int }

func (r replay) run() error {
	file, err := os.Open(r.file)
	if err != nil {
		return fmt.Errorf("%w: name a .jsonl file, as under ~/.claude/projects or ~/.codex/sessions", err)
	}
	defer file.Close()
	head, lines, err := readHead(file)
	if err != nil {
		return err
	}

	debug.SetGCPercent(replayGCPercent)
	replayFile := r.claude
	if isRollout(head) {
		replayFile = r.codex
	}
	counts, err := replayFile(lines)
	switch {
	case counts.readable == 0 && counts.unreadable > 0:
		return fmt.Errorf("%s has no readable line: a transcript is UTF-8 text with one JSON record on each", r.file)
	case counts.unreadable > 0:
		fmt.Fprintf(r.notes, "botmux: skipped %d unreadable lines\n", counts.unreadable)
	}
	return err
}

const longText = 1 << 20

// collectOftenIfLong goes over to the daemon's pace of garbage collection once a long text is in memory.
// At replay's own pace, the garbage could grow to several times the size of that text.
func collectOftenIfLong(textSize int) {
	if textSize >= longText {
		debug.SetGCPercent(gcPercent)
	}
}
