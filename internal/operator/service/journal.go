package service

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/coreos/go-systemd/v22/journal"
	"go.uber.org/zap/buffer"
	"go.uber.org/zap/zapcore"
)

// LogsToJournal reports whether standard error is systemd's journal.
func LogsToJournal() bool {
	isJournal, _ := journal.StderrIsJournalStream() // it is false for a variable that cannot be read
	return isJournal
}

// WithPriority starts each line of a text with the mark by which the journal knows its priority.
func WithPriority(level zapcore.Level, text string) string {
	var marked strings.Builder
	for line := range strings.Lines(text) {
		fmt.Fprintf(&marked, "<%d>%s", priorityOf(level), line)
	}
	return marked.String()
}

func priorityOf(level zapcore.Level) journal.Priority {
	switch level {
	case zapcore.DebugLevel:
		return journal.PriDebug
	case zapcore.InfoLevel:
		return journal.PriInfo
	case zapcore.WarnLevel:
		return journal.PriWarning
	default:
		return journal.PriErr
	}
}

// JournalEncoder gives the entries of another encoder their priorities.
type JournalEncoder struct{ zapcore.Encoder }

// Clone implements zapcore.Encoder.
func (e JournalEncoder) Clone() zapcore.Encoder { return JournalEncoder{e.Encoder.Clone()} }

// EncodeEntry implements zapcore.Encoder.
func (e JournalEncoder) EncodeEntry(entry zapcore.Entry, fields []zapcore.Field) (*buffer.Buffer, error) {
	encoded, err := e.Encoder.EncodeEntry(entry, fields)
	if err != nil {
		return nil, err
	}
	marked := WithPriority(entry.Level, encoded.String())
	encoded.Reset()
	encoded.AppendString(marked)
	return encoded, nil
}

// LogOptions choose what PrintLog prints.
type LogOptions struct {
	Lines        uint
	Follow       bool
	OnlyWarnings bool
}

// PrintLog prints the end of what both units have logged. The journal keeps that after they are uninstalled.
func (s Service) PrintLog(ctx context.Context, o LogOptions, stdout, stderr io.Writer) error {
	args := []string{"--no-pager", "--lines=" + strconv.FormatUint(uint64(o.Lines), 10)}
	if o.Follow {
		args = append(args, "--follow")
	}
	if o.OnlyWarnings {
		args = append(args, "--priority=warning")
	}
	// --quiet drops the hint about other users' messages, which are of no concern here.
	cmd := exec.CommandContext(ctx, "journalctl", append(args, "--quiet", "--user-unit="+s.Unit(), "--user-unit="+s.TmuxUnit())...)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("journalctl: %w\nA system account may not read its own log. An administrator can: `sudo journalctl %s _SYSTEMD_USER_UNIT=%s _UID=%d`",
			err, strings.Join(args, " "), s.Unit(), os.Getuid())
	}
	return nil
}
