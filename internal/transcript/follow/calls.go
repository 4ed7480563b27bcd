package follow

import (
	"os"

	"github.com/botmux/botmux/internal/transcript"
)

// openCallsReach is how far from its end a file is searched for open calls.
const openCallsReach = 4 << 20

// OpenCalls returns the tool calls at the end of a transcript that have no result yet. The file may be a subagent's.
func OpenCalls(path string) ([]transcript.ToolCall, error) {
	if _, err := os.Stat(path); err != nil {
		return nil, err
	}
	from, err := searchBack(path, func(_, window int64) (bool, error) { return window >= openCallsReach, nil })
	if err != nil {
		return nil, err
	}
	var open []transcript.ToolCall
	_, err = decoding{detail: transcript.Whole, withSubagents: true}.read(path, from, func(r transcript.Record) bool {
		open = transcript.OpenCallsAfter(open, r)
		return true
	})
	return open, err
}
