package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
)

// logPoll is how often --follow looks for more. The daemon cannot notify another process.
const logPoll = 100 * time.Millisecond

type logOptions struct {
	follow, json bool
	offset       string
}

func logCommand(load loader) *cobra.Command {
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

// logSource reads streams, on this machine or on another.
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
	printer := newLogPrinter(w)
	printBatch := printer.printBatch
	if o.json {
		printBatch = func(batch convstream.Batch) error { return printBatchAsJSON(w, batch) }
	}
	if at == convstream.Start && !o.json {
		// Print the conversation as it stands, without the entries that were rewound or cleared.
		fold, err := streams.Load(ctx, path)
		if err != nil {
			return err
		}
		for _, e := range fold.Entries {
			printer.printEntry(e)
		}
		at = fold.Offset
	}
	for {
		page, err := streams.Read(ctx, path, at, convstream.DefaultReadLimit)
		if err != nil {
			return err
		}
		for _, batch := range page.Batches {
			if err := printBatch(batch); err != nil {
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

func printBatchAsJSON(w io.Writer, batch convstream.Batch) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	return out.Encode(batch)
}
