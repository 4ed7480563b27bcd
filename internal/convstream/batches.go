package convstream

import (
	"context"

	"github.com/botmux/botmux/internal/transcript"
)

// batchBytes is about the size at which a long run of entries is split into batches.
const batchBytes = 64 << 10

// tip is the last entry of a stream.
type tip struct {
	node transcript.Node
	id   transcript.ID
	sub  Submission // the chat message that the entry's turn serves, if any
}

// draft is a batch that is not yet known to be in the stream.
type draft struct {
	records []Record
	size    int
	// tip is what the stream's tip will be after this batch.
	tip tip
}

// writeEntries adds the entries from first to the end of the path to batch, and sends it.
// It starts a new batch when one is full, and when the entries begin to serve another chat message.
func (p *projector) writeEntries(ctx context.Context, batch draft, first transcript.Node) error {
	err := p.reading.walk(ctx, first, p.reading.path.Leaf(), func(n transcript.Node, r transcript.Record) error {
		next := p.nextTip(batch.tip, n, r)
		isFull := batch.size >= batchBytes
		changesSubmission := batch.size > 0 && next.sub != batch.tip.sub
		if isFull || changesSubmission {
			if err := p.send(ctx, batch); err != nil {
				return err
			}
			batch = draft{tip: batch.tip}
		}
		entry := r.Entry(batch.tip.id)
		batch.records = append(batch.records, Record{Kind: KindEntry, Session: p.reading.src.Session, Entry: &entry})
		batch.size += sizeOf(entry)
		batch.tip = next
		return nil
	})
	if err != nil {
		return err
	}
	return p.send(ctx, batch)
}

// sizeOf estimates the bytes that an entry takes in a batch.
func sizeOf(e transcript.Entry) int {
	const entryOverhead, toolOverhead = 256, 64 // for ids, times and field names
	size := entryOverhead + len(e.Text)
	for _, t := range e.Tools {
		size += toolOverhead + len(t.Input) + len(t.Output)
	}
	return size
}

// send appends a batch, unless it is empty. If that fails, the batch is kept for flush.
func (p *projector) send(ctx context.Context, batch draft) error {
	if len(batch.records) > 0 {
		p.unconfirmed = new(batch)
	}
	return p.flush(ctx)
}

// flush appends the unconfirmed batch, if there is one. The store ignores an exact repeat.
func (p *projector) flush(ctx context.Context) error {
	if p.unconfirmed == nil {
		return nil
	}
	if err := p.writer.write(ctx, p.unconfirmed.tip.sub, p.unconfirmed.records); err != nil {
		return err
	}
	p.outline = nil
	p.tip = p.unconfirmed.tip
	p.unconfirmed = nil
	return nil
}

// nextTip moves a tip on to the next entry. A turn belongs to the last chat message that it serves.
func (p *projector) nextTip(t tip, n transcript.Node, r transcript.Record) tip {
	t.node = n
	t.id = r.ID
	if r.Kind == transcript.KindPrompt {
		t.sub = Submission{}
	}
	if r.IsPrompt() {
		if message := p.messageOf(r.Text); message != "" {
			t.sub = Submission{Message: message, Attempt: r.ID}
		}
	}
	return t
}

// tipAt returns the tip of a stream that ends at last. It rereads that turn to find its chat message.
func (p *projector) tipAt(ctx context.Context, last transcript.Node) (tip, error) {
	first := p.reading.path.Turn(last)
	if first == transcript.Root {
		first = last
	}
	var t tip
	err := p.reading.walk(ctx, first, last, func(n transcript.Node, r transcript.Record) error {
		t = p.nextTip(t, n, r)
		return nil
	})
	return t, err
}
