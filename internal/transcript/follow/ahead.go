package follow

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
	"slices"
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
	// long is a long line that follows the others, from longStart on. It is decoded when its
	// turn comes, so that only one such record is in memory at a time.
	long      rawLine
	longStart int64
}

// ScanAhead is Scan from the start, with the decoding spread over several cores.
// If visit stops it early, the progress is that of a line somewhat further on.
func ScanAhead(src io.Reader, visit Visit) (Progress, error) {
	in := newLineReader(src, bufio.NewReaderSize(nil, readBufferSize))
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
		goesOn, err := b.visit(visit)
		if !goesOn {
			return progress, err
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

func (b *batch) visit(visit Visit) (goesOn bool, err error) {
	for _, record := range b.records {
		if !visit(record) {
			return false, nil
		}
	}
	if b.long.size == 0 {
		return true, nil
	}
	progress := Progress{End: b.longStart}
	goesOn, err = decoding{detail: transcript.Whole}.visitLine(b.long, &progress, visit)
	b.unreadable += progress.Unreadable
	b.long = rawLine{}
	return goesOn, err
}

// fill reads the next lines, starts decoding them, and returns the offset behind them.
func (b *batch) fill(in *lineReader, start int64) (end int64, err error) {
	b.lines = slices.Grow(b.lines[:0], batchSize+readBufferSize)
	b.records = b.records[:0]
	b.unreadable = 0
	err = b.readLines(in)
	b.longStart = start + int64(len(b.lines))
	b.decoded.Go(func() { b.decode(start) })
	return b.longStart + b.long.size, err
}

// readLines reads until the batch is full, or has a long line.
func (b *batch) readLines(in *lineReader) error {
	for len(b.lines) < batchSize {
		line, err := in.next()
		if err != nil {
			return err
		}
		if line.short == nil {
			b.long = line
			break
		}
		b.lines = append(b.lines, line.short...)
	}
	return nil
}

func (b *batch) decode(start int64) {
	keep := func(r transcript.Record) bool {
		b.records = append(b.records, r)
		return true
	}
	progress := Progress{End: start}
	for line := range bytes.Lines(b.lines) {
		short := rawLine{size: int64(len(line)), short: line}
		_, _ = decoding{detail: transcript.Whole}.visitLine(short, &progress, keep) // only a long line can fail to be read
	}
	b.unreadable += progress.Unreadable
}
