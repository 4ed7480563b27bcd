package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

const (
	// logPoll is how often --follow looks for more. The daemon cannot notify another process.
	logPoll = 100 * time.Millisecond
	// logToolWidth is how many characters of a tool's input or output are printed.
	logToolWidth = 120
)

type logOptions struct {
	follow, json bool
	offset       string
}

func logCommand(load func() (config.Config, error)) *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use:   "log CONVERSATION",
		Short: "Print a conversation, with the daemon up or down",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := load()
			if err != nil {
				return err
			}
			l := logReading{options: o, config: cfg, conv: chat.ConversationID(args[0]), notes: cmd.ErrOrStderr()}
			return l.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "keep printing what is added")
	cmd.Flags().BoolVar(&o.json, "json", false, "print the stream itself, a batch with its offset on each line")
	cmd.Flags().StringVar(&o.offset, "offset", "-1",
		`start behind this offset of --json; -1 is the start and "now" the end`)
	return cmd
}

// logSource is streams on this machine or on another.
type logSource interface {
	convstream.Reader
	Load(context.Context, convstream.Path) (convstream.Fold, error)
}

type localSource struct{ convstream.Store }

func (s localSource) Load(ctx context.Context, path convstream.Path) (convstream.Fold, error) {
	return convstream.Load(ctx, s.Store, zap.NewNop(), path)
}

func (o logOptions) print(ctx context.Context, to io.Writer, streams logSource, path convstream.Path) error {
	w := bufio.NewWriter(to)
	defer w.Flush() //nolint:errcheck // anything is left only after another error
	at, err := convstream.ParseOffset(o.offset)
	if err != nil {
		return err
	}
	if at == convstream.Start && !o.json {
		// Print the conversation as it stands, without the entries that were rewound or cleared.
		fold, err := streams.Load(ctx, path)
		if err != nil {
			return err
		}
		for _, e := range fold.Entries {
			printLogEntry(w, e)
		}
		at = fold.Offset
	}
	for {
		page, err := streams.Read(ctx, path, at, convstream.DefaultReadLimit)
		if err != nil {
			return err
		}
		for _, batch := range page.Batches {
			if err := o.printBatch(w, batch); err != nil {
				return err
			}
		}
		if err := w.Flush(); err != nil {
			return err
		}
		at = page.Next
		if page.UpToDate {
			if !o.follow {
				return nil
			}
			time.Sleep(logPoll)
		}
	}
}

func (o logOptions) printBatch(w io.Writer, batch convstream.Batch) error {
	if o.json {
		out := json.NewEncoder(w)
		out.SetEscapeHTML(false)
		return out.Encode(batch)
	}
	for _, r := range batch.Records {
		switch {
		case r.Entry != nil:
			printLogEntry(w, r.Entry)
		case r.Truncation == nil:
			return convstream.ErrCorrupt
		case r.RewoundTo == "":
			printLogLine(w, "--", string(r.Reason)+": everything above is dropped")
		default:
			printLogLine(w, "--", fmt.Sprintf("%s: back to entry %s", r.Reason, r.RewoundTo))
		}
	}
	return nil
}

func printLogEntry(w io.Writer, e *transcript.Entry) {
	if e.Text != "" {
		printLogLine(w, string(e.Role), e.Text)
	}
	for _, tool := range e.Tools {
		label, text := "call", tool.Name+" "+tool.Input
		if e.Role == transcript.RoleTool {
			label, text = "result", tool.Output
		}
		if tool.Error {
			label = "failed"
		}
		oneLine := strings.Join(strings.Fields(text), " ")
		printLogLine(w, label, fmt.Sprintf("%.*s", logToolWidth, oneLine))
	}
}

// printLogLine prints a labelled text. It drops control characters, which could steer the
// terminal, and indents further lines, which could otherwise pose as another entry.
func printLogLine(w io.Writer, label, text string) {
	const indent = "          "
	withoutControls := func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}
	fmt.Fprintf(w, "%-*s", len(indent), label)
	for line := range strings.Lines(text) { // so that a long text is not copied
		_, _ = io.WriteString(w, strings.Map(withoutControls, line)) // the caller's Flush has the error
		if strings.HasSuffix(line, "\n") {
			_, _ = io.WriteString(w, indent)
		}
	}
	fmt.Fprintln(w)
}
