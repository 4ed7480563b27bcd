package follow

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/botmux/botmux/internal/transcript"
)

const (
	// batchSize is about how many bytes of lines one goroutine decodes.
	batchSize = 512 << 10
	// maxCores is how many cores ScanAhead plans for at most.
	maxCores       = 4
	batchesPerCore = 2
)

// batch is a run of whole lines. Its records and its count of unreadable lines are complete once decoded is done.
type batch struct {
	lines      []byte
	decoded    sync.WaitGroup
	records    []transcript.Record
	unreadable int
}

// ScanAhead is Scan from the start, with the decoding spread over several cores.
// If visit stops it early, the progress is that of a line somewhat further on.
func ScanAhead(src io.Reader, visit Visit) (Progress, error) {
	in := bufio.NewReaderSize(src, readBufferSize)
	// The batches are used in turn. Each is visited just before it is filled again.
	ring := make([]batch, batchesPerCore*min(runtime.GOMAXPROCS(0), maxCores))
	defer func() {
		for i := range ring {
			ring[i].decoded.Wait()
		}
	}()

	var progress Progress
	var readErr error
	// After the input has ended, it takes one more round to visit what the batches still hold.
	leftToDrain := len(ring)
	for i := 0; leftToDrain > 0; i++ {
		b := &ring[i%len(ring)]
		b.decoded.Wait()
		for _, record := range b.records {
			if !visit(record) {
				return progress, nil
			}
		}
		progress.Unreadable += b.unreadable
		if readErr == nil {
			progress.End, readErr = b.fill(in, progress.End)
		} else {
			leftToDrain--
		}
	}
	if errors.Is(readErr, io.EOF) {
		return progress, nil
	}
	return progress, readErr
}

// fill reads the next lines, starts decoding them, and returns the offset behind them.
func (b *batch) fill(in *bufio.Reader, start int64) (end int64, err error) {
	b.lines = b.lines[:0]
	b.records = b.records[:0]
	b.unreadable = 0
	size, err := b.readLines(in)
	b.decoded.Go(func() { b.decode(start) })
	return start + size, err
}

// readLines reads until the batch is full, and returns the number of bytes that it has consumed.
func (b *batch) readLines(in *bufio.Reader) (int64, error) {
	var total int64
	for len(b.lines) < batchSize {
		line, size, err := readLine(in)
		if err != nil {
			return total, err
		}
		total += size
		if size > MaxLine {
			// The line is not kept, so the offsets of any further lines in this batch would be wrong.
			b.unreadable++
			break
		}
		b.lines = append(b.lines, line...)
	}
	return total, nil
}

func (b *batch) decode(start int64) {
	keep := func(r transcript.Record) bool {
		b.records = append(b.records, r)
		return true
	}
	progress, _ := Scan(bytes.NewReader(b.lines), start, keep) // reading from memory cannot fail
	b.unreadable += progress.Unreadable
}
