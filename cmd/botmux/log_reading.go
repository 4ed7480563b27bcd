package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/store"
)

// logReading finds a conversation's stream for botmux log. If that is lost, it has the daemon
// rebuild it. With no daemon it makes one in memory, since only a daemon writes to the state directory.
type logReading struct {
	options logOptions
	config  config.Config
	conv    chat.ConversationID
	notes   io.Writer
}

// isLost reports whether an error is one that rebuilding the stream mends.
func isLost(err error) bool {
	losses := []error{fs.ErrNotExist, convstream.ErrNotFound, convstream.ErrCorrupt, convstream.ErrReplaced}
	return slices.ContainsFunc(losses, func(loss error) bool { return errors.Is(err, loss) })
}

// watchedWriter knows whether anything was written to it.
type watchedWriter struct {
	io.Writer
	wasUsed bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	w.wasUsed = true
	return w.Writer.Write(p)
}

func (l logReading) run(ctx context.Context, w io.Writer) error {
	if machine := l.machineElsewhere(); machine != nil {
		fmt.Fprintf(l.notes, "botmux: %s is on the machine %s.\n", l.conv, machine.Name)
		remote := convstream.Remote(control.Client(l.config.StateDir).ReadRemoteStream)
		return withAdvice(ctx, l.config, l.options.print(ctx, w, remote, convstream.PathOf(l.conv)))
	}
	out := &watchedWriter{Writer: w}
	err := l.printStored(ctx, out)
	if isLost(err) {
		mendErr := control.Client(l.config.StateDir).MendStream(ctx, l.conv)
		if mendErr == nil && !out.wasUsed {
			err = l.printStored(ctx, out)
		}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return nil
	case !isLost(err):
		return err
	case out.wasUsed:
		return fmt.Errorf("the rest cannot be read (%w): run this again, without --offset", err)
	}
	return l.printFromTranscript(ctx, out)
}

func (l logReading) machineElsewhere() *store.Machine {
	st, err := store.OpenForReading(l.config.StateDir)
	if err != nil {
		return nil // the stream may be here all the same
	}
	defer st.Close() //nolint:errcheck // it was only read
	return machineElsewhere(st.Front(), l.conv)
}

func (l logReading) printStored(ctx context.Context, w io.Writer) error {
	streams, err := convstream.ReadSQLite(ctx, l.config.StateDir, zap.NewNop())
	if err != nil {
		return err
	}
	defer streams.Close() //nolint:errcheck // it was only read
	path := convstream.PathOf(l.conv)
	if err := convstream.CheckWhole(ctx, streams, path); err != nil {
		return err
	}
	return l.options.print(ctx, w, localSource{streams}, path)
}

func (l logReading) printFromTranscript(ctx context.Context, w io.Writer) error {
	st, err := store.OpenForReading(l.config.StateDir)
	if errors.Is(err, fs.ErrNotExist) {
		return l.explainUnknown(ctx)
	} else if err != nil {
		return err
	}
	defer st.Close() //nolint:errcheck // it was only read
	origins := streamOrigins{store: st.Host(), config: l.config}
	source, err := origins.locate(l.conv)
	if errors.Is(err, convstream.ErrNotFound) {
		return l.explainUnknown(ctx)
	} else if err != nil {
		return err
	}
	streams, err := convstream.ProjectInMemory(ctx, l.conv, source, func(prompt string) chat.MessageID { return origins.messageOf(l.conv, prompt) })
	if err != nil {
		return err
	}
	fmt.Fprintln(l.notes, "botmux: the stream is lost, and only a running daemon stores it anew. "+
		"This is read from the transcript, so its offsets will not last and it cannot be followed.")
	once := l.options
	once.follow = false
	return once.print(ctx, w, localSource{streams}, convstream.PathOf(l.conv))
}

// explainUnknown names the conversations that there are, if they are few.
func (l logReading) explainUnknown(ctx context.Context) error {
	var known []chat.ConversationID
	if streams, err := convstream.ReadSQLite(ctx, l.config.StateDir, zap.NewNop()); err == nil {
		known, _ = streams.List(ctx) // the advice below does without
		_ = streams.Close()          // it was only read
	}
	switch {
	case len(known) == 0:
		return fmt.Errorf("no conversation %q: %s holds none yet; check --config", l.conv, l.config.StateDir)
	case len(known) > chat.PageSize:
		return fmt.Errorf("no conversation %q: botmux status --all lists those that are open", l.conv)
	}
	return fmt.Errorf("no conversation %q: choose from %q", l.conv, known)
}
