package follow

import (
	"bufio"
	"errors"
	"io"
	"os"

	"github.com/botmux/botmux/internal/transcript"
)

// openCallsReach is how far from its end a file is searched for open calls.
const openCallsReach = 4 << 20

// OpenCalls returns the tool calls at the end of a transcript that have no result yet. The file may be a subagent's.
func OpenCalls(path string) ([]transcript.ToolCall, error) {
	from, err := searchBack(path, func(_, window int64) (bool, error) { return window >= openCallsReach, nil })
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	var open []transcript.ToolCall
	lines := bufio.NewReaderSize(readerFrom(file, from), readBufferSize)
	for {
		line, _, err := readLine(lines)
		if errors.Is(err, io.EOF) {
			return open, nil
		} else if err != nil {
			return nil, err
		}
		record, _ := transcript.DecodeWithSubagents(line) // an unreadable line opens and closes nothing
		open = transcript.OpenCallsAfter(open, record)
	}
}
