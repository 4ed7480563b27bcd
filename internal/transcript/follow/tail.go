package follow

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/botmux/botmux/internal/transcript"
)

// Tails are read in windows that grow, so that the cost follows what is wanted
// and not the size of the file.
const (
	firstWindow  = 256 << 10
	windowGrowth = 4
	// lastTurnsReach is how far from its end a file is searched for its last turns.
	lastTurnsReach = 16 << 20
)

// searchBack looks at ever larger windows at the end of a file. It calls enough with the offset of the first
// whole line in each, and returns the first offset that enough accepts. If none is accepted, it returns 0.
func searchBack(path string, enough func(offset, window int64) (bool, error)) (int64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	for window := int64(firstWindow); window < size; window *= windowGrowth {
		windowStart := size - window
		partialLine, err := newLineReader(readerFrom(file, windowStart), bufio.NewReader(nil)).next()
		if errors.Is(err, io.EOF) {
			continue
		} else if err != nil {
			return 0, err
		}
		offset := windowStart + partialLine.size
		accepted, err := enough(offset, window)
		if accepted || err != nil {
			return offset, err
		}
	}
	return 0, nil
}

// FirstTime is the first time stamp at or after an offset, or zero. Files open with lines that have none.
func FirstTime(path string, from int64) (first time.Time, err error) {
	_, err = Skim(path, from, func(r transcript.Record) bool {
		first = r.Time
		return first.IsZero()
	})
	return first, err
}

// maxStampLag is a safe bound on how much older a record's time stamp can be than those before it.
// Only queued prompts can be older still.
const maxStampLag = time.Minute

// Since returns an offset before which the file holds only what was written before t.
func Since(path string, t time.Time) (int64, error) {
	return searchBack(path, func(offset, _ int64) (bool, error) {
		var first time.Time
		_, err := Skim(path, offset, func(r transcript.Record) bool {
			if r.Kind == transcript.KindReply || r.Kind == transcript.KindPrompt {
				first = r.Time
			}
			return first.IsZero()
		})
		return !first.IsZero() && first.Before(t.Add(-maxStampLag)), err
	})
}

// LastTurns returns an offset from which the file holds its last finished turn and the
// running one. It looks back no further than about lastTurnsReach.
func LastTurns(path string) (int64, error) {
	// The first turn in a window may have begun before it, and the last may still be running.
	const turnsNeeded = 3
	return searchBack(path, func(offset, window int64) (bool, error) {
		if window >= lastTurnsReach {
			return true, nil
		}
		turns := 0
		awaitsReply := false // prompts with no reply between them count as one turn
		_, err := Skim(path, offset, func(r transcript.Record) bool {
			switch {
			case r.Kind == transcript.KindPrompt && !awaitsReply:
				turns++
				awaitsReply = true
			case r.Kind == transcript.KindReply:
				awaitsReply = false
			}
			return turns < turnsNeeded
		})
		return turns == turnsNeeded, err
	})
}

// Inputs returns what was submitted to a session at or after t: prompts
// and queued messages, never the output of a tool or of the model.
func Inputs(path string, t time.Time) (inputs []transcript.Record, err error) {
	from, err := Since(path, t)
	if err != nil {
		return nil, err
	}
	_, err = Read(path, from, func(r transcript.Record) bool {
		isHumanPrompt := r.IsPrompt() && r.Origin == transcript.OriginHuman
		submitted := isHumanPrompt || r.Kind == transcript.KindEnqueued
		if submitted && !r.Time.Before(t.Truncate(time.Millisecond)) {
			inputs = append(inputs, r)
		}
		return true
	})
	return inputs, err
}
