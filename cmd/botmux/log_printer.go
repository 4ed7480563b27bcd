package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/botmux/botmux/internal/agent/readable"
	"github.com/botmux/botmux/internal/agent/secret"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/transcript"
)

// logToolWidth is how many characters of a tool's call or output are printed.
const logToolWidth = 120

// logPrinter prints a conversation for a person.
type logPrinter struct {
	w io.Writer
	// openCalls are the calls that await their result, as they were printed. Results come in any order.
	openCalls map[chat.CallID]string
}

func newLogPrinter(w io.Writer) logPrinter {
	return logPrinter{w: w, openCalls: map[chat.CallID]string{}}
}

func (p logPrinter) printBatch(batch convstream.Batch) error {
	for _, r := range batch.Records {
		switch {
		case r.Entry != nil:
			p.printEntry(r.Entry)
		case r.Truncation == nil:
			return convstream.ErrCorrupt
		case r.RewoundTo == "":
			printLogLine(p.w, "--", string(r.Reason)+": everything above is dropped")
		default:
			printLogLine(p.w, "--", fmt.Sprintf("%s: back to entry %s", r.Reason, r.RewoundTo))
		}
	}
	return nil
}

func (p logPrinter) printEntry(e *transcript.Entry) {
	if e.Text != "" {
		printLogLine(p.w, string(e.Role), e.Text)
	}
	var noMask secret.Mask // whoever can read the state directory can read the transcript too
	for _, tool := range e.Tools {
		if e.Role == transcript.RoleTool {
			p.printResult(readable.Result(tool, noMask))
		} else {
			p.printCall(readable.Call(tool, noMask))
		}
	}
}

func (p logPrinter) printCall(call chat.Call) {
	text := shortened(call.Tool+" "+call.Subject, call.Cut)
	p.openCalls[call.ID] = text
	printLogLine(p.w, "call", text)
}

// printResult repeats the call above its result. For a call that came before the offset, it has only the id.
func (p logPrinter) printResult(result chat.CallResult) {
	call := cmp.Or(p.openCalls[result.Call], string(result.Call))
	delete(p.openCalls, result.Call)
	label := "result"
	if result.Outcome != chat.CallDone {
		label = string(result.Outcome)
	}
	printLogLine(p.w, label, call+"\n→ "+cmp.Or(shortened(result.Output, result.Cut), "(nothing)"))
}

// shortened returns a text in one line, with a mark if that is not all of it.
func shortened(text string, wasCut bool) string {
	whole := strings.Join(strings.Fields(text), " ")
	start := fmt.Sprintf("%.*s", logToolWidth, whole)
	if wasCut || start != whole {
		return start + transcript.CutMark
	}
	return whole
}

// printLogLine prints a labelled text. It drops control characters, which could steer the
// terminal, and indents further lines, which could otherwise pose as another entry.
func printLogLine(w io.Writer, label, text string) {
	const indent = "          "
	fmt.Fprintf(w, "%-*s", len(indent), label)
	for line := range strings.Lines(text) { // so that a long text is not copied
		_, _ = io.WriteString(w, withoutControls(line)) // the caller's Flush has the error
		if strings.HasSuffix(line, "\n") {
			_, _ = io.WriteString(w, indent)
		}
	}
	fmt.Fprintln(w)
}
