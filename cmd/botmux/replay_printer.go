package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// stillOpen is printed as the outcome of a last turn that has no closing record.
const stillOpen chat.Outcome = "open"

// replayPrinter prints through a bufio.Writer, which keeps the first error for Flush.
type replayPrinter struct {
	out  *bufio.Writer
	json bool
}

func (p replayPrinter) printPath(path []transcript.Entry) {
	printer := newLogPrinter(p.out)
	for _, entry := range path {
		if p.json {
			_ = json.NewEncoder(p.out).Encode(entry)
		} else {
			printer.printEntry(&entry)
		}
	}
}

// printTurn shows a person the turn's last text if it has no answer, such as an error in the provider's words.
func (p replayPrinter) printTurn(line replayed, lastText string) {
	if p.json {
		line.writeJSON(p.out)
		return
	}
	printLogLine(p.out, string(line.Origin), strings.Join(line.Prompts, "\n"))
	printLogLine(p.out, "  ->", strings.TrimSpace(fmt.Sprintf("%s %s\n", line.Outcome, line.ErrorCode)+cmp.Or(line.Answer, lastText)))
}
