package convstream

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// Source is where a conversation's transcript is now.
type Source struct {
	// Format reads the agent's files.
	Format  transcript.Format
	Session transcript.SessionID
	// Path need not exist yet.
	Path string
	// Branch tells a session's histories apart, if the agent starts another on a rewind.
	// While it stays the same, another Path is the same file in a new place.
	Branch string
	// Reason says why the session changed. If empty, it is worked out from the file.
	Reason Reason
	// Foreign is set while another process writes to the file too.
	// Only the prompts of chat messages are followed then.
	Foreign bool
	// ForeignUntil is the offset up to which another process has done so. The same holds for that part of the file.
	ForeignUntil int64
	// End is where the conversation's part of the file ends, if it has no process. Zero means at the file's end.
	End int64

	// mayBeLost has the projection find out whether the stream is missing, and rebuild it if so.
	mayBeLost bool
}

// continues reports whether two sources are the same history, read at different times.
func (s Source) continues(earlier Source) bool {
	return s.Session == earlier.Session && s.Branch == earlier.Branch
}

// batchBytes is about the size at which a long run of entries is split into batches.
const batchBytes = 64 << 10

// projector brings one stream in line with its transcript. It reads the transcript into a
// transcript.Path, compares that with the stream, and appends the difference.
//
// The stream is its only durable state, so a new projector goes on where any other left off.
type projector struct {
	store Store
	log   *zap.Logger
	conv  chat.ConversationID
	// messageOf returns the chat message that was typed as a prompt, or "".
	messageOf func(prompt string) chat.MessageID

	// producerPrefix opens the id under which it claims the stream.
	producerPrefix string

	// writer is nil until the stream has been claimed.
	writer *writer
	// unconfirmed is a batch that may or may not be in the stream. It is sent again before anything else.
	unconfirmed *draft

	src Source
	// srcFromStream says that src did not come from the caller, but is the session at which the stream was found.
	srcFromStream bool
	// earlierSessions are the sessions that this projector has moved away from.
	earlierSessions []transcript.SessionID
	// history is src's, or nil if that has not been opened yet.
	history transcript.History
	// path is the active path of src, as read up to the offset readTo. It is nil before the first read.
	path   *transcript.Path
	readTo int64
	// branchedAt is the time of the path's last transcript.KindBranch, or zero.
	branchedAt time.Time
	// schedule keeps the turns of other sessions' scheduled tasks off the path.
	schedule transcript.Schedule

	// What the stream holds is known in one of two ways. After a start or a change of
	// session, outline lists its entries. Once they have been matched with path,
	// outline is nil, and tip says where on the path the stream ends.
	outline *outline
	tip     tip
	// sawOutlineLeaf says that the file contains the last entry of outline.
	sawOutlineLeaf bool
}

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

// project writes what src holds beyond the stream. After an error it can be called again.
func (p *projector) project(ctx context.Context, src Source) error {
	err := p.moveTo(ctx, src)
	if isOutOfStep(err) {
		p.forget()
	}
	return err
}

// forget has the next call start from what the stream holds.
func (p *projector) forget() {
	*p = projector{store: p.store, log: p.log, conv: p.conv, messageOf: p.messageOf}
}

// moveTo catches up with src. If that is another history, it first finishes the previous one.
func (p *projector) moveTo(ctx context.Context, src Source) error {
	if p.writer == nil {
		if err := p.start(ctx, src); err != nil {
			return err
		}
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	if src.continues(p.src) && !p.srcFromStream {
		src.Reason = cmp.Or(p.src.Reason, src.Reason)
	} else if err := p.leaveSession(ctx); err != nil {
		return err
	}
	if src.Path != p.src.Path {
		p.history = nil
	}
	p.src = src
	return p.catchUp(ctx)
}

// leaveSession writes the rest of the current session, and forgets its path.
func (p *projector) leaveSession(ctx context.Context) error {
	err := p.catchUp(ctx)
	if isFileError(err) {
		p.log.Warn("the stream lacks the end of the previous session", zap.Error(err))
	} else if err != nil {
		return err
	}
	p.earlierSessions = append(p.earlierSessions, p.src.Session)
	p.path = nil
	p.srcFromStream = false
	return nil
}

// isOutOfStep reports whether err shows that the stream is not what the projector takes it to be.
func isOutOfStep(err error) bool {
	return errors.Is(err, ErrSequenceConflict) ||
		errors.Is(err, ErrIncarnationMismatch) ||
		errors.Is(err, ErrOffsetGone)
}

// isFileError reports whether err comes from reading the transcript.
func isFileError(err error) bool {
	return errors.As(err, new(*fs.PathError)) || errors.Is(err, transcript.ErrRewritten)
}

// start claims the stream before it reads it, so that no earlier writer can add a batch in between.
func (p *projector) start(ctx context.Context, src Source) error {
	w, err := newWriter(ctx, p.store, p.log, p.conv, ProducerID(p.producerPrefix+rand.Text()))
	if err != nil {
		return err
	}
	stored, err := w.outline(ctx)
	if err != nil {
		return err
	}
	p.writer = w
	p.outline = stored
	p.src = src
	if stored.session != "" && stored.session != src.Session {
		// The stream is still at an earlier session, whose end may be missing after a crash.
		// That session is finished first. It counts as foreign, since anyone may have resumed it meanwhile.
		earlier := src.Format.Find(stored.session, src.Path)
		p.src = Source{Format: src.Format, Session: stored.session, Path: earlier, Foreign: true}
		p.srcFromStream = true
	}
	return nil
}

// backlog is the number of bytes that project would have to read.
func (p *projector) backlog(src Source) int64 {
	goesOn := p.path != nil && src.continues(p.src)
	history := p.history
	if !goesOn || history == nil {
		opened, err := src.Format.Open(src.Path)
		if err != nil {
			return 0 // project meets the same error
		}
		history = opened
	}
	size, _ := history.Size(src.End) // or this one
	if goesOn {
		return size - p.readTo
	}
	return size
}

// size opens the history if need be, and returns where the conversation's part of it ends.
func (p *projector) size() (int64, error) {
	if p.history == nil {
		history, err := p.src.Format.Open(p.src.Path)
		if err != nil {
			return 0, err
		}
		p.history = history
	}
	return p.history.Size(p.src.End)
}

// catchUp reads what is new in the current session's file, and writes the difference to the stream.
func (p *projector) catchUp(ctx context.Context) error {
	size, err := p.size()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = p.read(ctx, size)
	if err == nil {
		endsInHalfLine := p.readTo < size
		err = p.write(ctx, endsInHalfLine)
	}
	if errors.Is(err, transcript.ErrRewritten) {
		// The next attempt reads the history from its start.
		p.history = nil
		p.path = nil
	}
	return err
}

// read extends the path. It stops at size, because what is written later may come from another process.
func (p *projector) read(ctx context.Context, size int64) error {
	if p.path == nil {
		if err := p.startPath(ctx); err != nil {
			return err
		}
	}
	if p.src.End > 0 && p.readTo >= size {
		return nil
	}
	end, err := p.history.Skim(p.readTo, func(r transcript.Record) bool {
		if r.Kind == transcript.KindBranch {
			p.branchedAt = r.Time
		}
		p.path.Add(p.schedule.Sift(r), p.isOurs(r))
		if p.outline != nil && !p.sawOutlineLeaf && r.ID != "" && r.ID == p.outline.leaf {
			// The stream ends at this record, so its branch was ours, whatever else had been written by then.
			p.path.EndAtLast()
			p.sawOutlineLeaf = true
		}
		wantsNextLine := r.End < size && ctx.Err() == nil
		return wantsNextLine || !r.EndsLine()
	})
	p.readTo = end
	return cmp.Or(err, ctx.Err())
}

// startPath prepares to read a file from its start. The tip means nothing on a new path, so an outline is needed.
func (p *projector) startPath(ctx context.Context) error {
	if p.outline == nil {
		stored, err := p.writer.outline(ctx)
		if err != nil {
			return err
		}
		p.outline = stored
	}
	p.path = new(transcript.Path)
	p.schedule = transcript.Schedule{}
	p.readTo = 0
	p.branchedAt = time.Time{}
	p.sawOutlineLeaf = false
	return nil
}

// isOurs reports whether a record is known to come from our own process.
func (p *projector) isOurs(r transcript.Record) bool {
	mayBeForeign := p.src.Foreign || r.End <= p.src.ForeignUntil
	if !mayBeForeign {
		return true
	}
	return r.Kind == transcript.KindPrompt && p.messageOf(r.Text) != ""
}

// write appends the difference between the stream and the path: a truncation, if the
// stream has entries that the path lacks, and then the entries that the stream lacks.
func (p *projector) write(ctx context.Context, endsInHalfLine bool) error {
	mayBeIncomplete := p.path.Leaf() == transcript.Root && p.branchedAt.IsZero()
	if mayBeIncomplete {
		return nil
	}
	lastShared, streamHasMore := p.compare()
	batch := draft{tip: p.tip}
	if streamHasMore || p.outline != nil {
		sharedTip, err := p.tipAt(ctx, lastShared)
		if err != nil {
			return err
		}
		batch.tip = sharedTip
	}
	if streamHasMore {
		truncation, err := p.truncation(ctx, batch.tip, endsInHalfLine)
		if err != nil || truncation == nil {
			return err
		}
		batch.records = []Record{{Kind: KindTruncated, Session: p.src.Session, Truncation: truncation}}
	} else {
		p.outline = nil
		p.tip = batch.tip
	}
	return p.writeEntries(ctx, batch, p.path.Next(lastShared))
}

// writeEntries adds the entries from first to the end of the path to batch, and sends it.
// It starts a new batch when one is full, and when the entries begin to serve another chat message.
func (p *projector) writeEntries(ctx context.Context, batch draft, first transcript.Node) error {
	err := p.walk(ctx, first, p.path.Leaf(), func(n transcript.Node, r transcript.Record) error {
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
		batch.records = append(batch.records, Record{Kind: KindEntry, Session: p.src.Session, Entry: &entry})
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

// compare returns the last entry that stream and path share, and whether the stream has entries after it.
func (p *projector) compare() (lastShared transcript.Node, streamHasMore bool) {
	if p.outline == nil {
		lastShared = p.path.LastShared(p.tip.node)
		return lastShared, lastShared != p.tip.node
	}
	for _, key := range p.outline.keys {
		n := p.path.Next(lastShared)
		if n == transcript.Root || p.path.Key(n) != key {
			return lastShared, true
		}
		lastShared = n
	}
	return lastShared, false
}

// truncation describes cutting the stream back to shared. It returns nil if the file may
// only be incomplete, since missing lines are no evidence of a rewind.
func (p *projector) truncation(ctx context.Context, shared tip, endsInHalfLine bool) (*Truncation, error) {
	leaf, err := p.record(ctx, p.path.Leaf())
	if err != nil {
		return nil, err
	}
	t := &Truncation{RewoundTo: shared.id, NewLeaf: leaf.ID, Reason: ReasonRewind}
	if p.outline == nil {
		return t, nil // the rewind was seen as it happened
	}
	if p.outline.session == p.src.Session {
		hasNewerRecord := leaf.Time.After(p.outline.latest) || p.branchedAt.After(p.outline.latest)
		startsAnew := shared.id == "" && leaf.ID != ""
		fileLostItsEnd := !p.sawOutlineLeaf && !startsAnew && !hasNewerRecord
		if fileLostItsEnd {
			return nil, nil
		}
		return t, nil
	}
	// A fork starts with a copy of the history, which may not be complete yet.
	stillCopyingHistory := endsInHalfLine && leaf.ID == shared.id
	if stillCopyingHistory {
		return nil, nil
	}
	t.Reason, err = p.rotationReason(ctx, shared)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// rotationReason says why the conversation has moved to the current session.
func (p *projector) rotationReason(ctx context.Context, shared tip) (Reason, error) {
	first, err := p.record(ctx, p.path.Next(transcript.Root))
	if err != nil {
		return "", err
	}
	if p.src.Reason != "" {
		return p.src.Reason, nil
	}
	startsWithClear := first.IsClear() || !p.branchedAt.IsZero()
	began := cmp.Or(first.Time, p.branchedAt)
	// A resumed session may have begun with /clear too, but earlier.
	existedBefore := shared.id != "" ||
		began.Before(p.outline.latest) ||
		slices.Contains(p.earlierSessions, p.src.Session)
	if startsWithClear && !existedBefore {
		return ReasonClear, nil
	}
	return ReasonResume, nil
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
	first := p.path.Turn(last)
	if first == transcript.Root {
		first = last
	}
	var t tip
	err := p.walk(ctx, first, last, func(n transcript.Node, r transcript.Record) error {
		t = p.nextTip(t, n, r)
		return nil
	})
	return t, err
}

// record reads one entry's record from the file again.
func (p *projector) record(ctx context.Context, n transcript.Node) (transcript.Record, error) {
	var found transcript.Record
	err := p.walk(ctx, n, n, func(_ transcript.Node, r transcript.Record) error {
		found = r
		return nil
	})
	return found, err
}

// walk reads the entries of the path from first to last from the file again, since the path keeps no texts.
// It returns transcript.ErrRewritten if they are no longer where they were.
func (p *projector) walk(
	ctx context.Context,
	first, last transcript.Node,
	visit func(transcript.Node, transcript.Record) error,
) error {
	if first == transcript.Root {
		return nil
	}
	n := first
	reachedLast := false
	var visitErr error
	_, readErr := p.history.Skim(p.path.Offset(first), func(r transcript.Record) bool {
		if r.Offset < p.path.Offset(n) {
			return true // this record is not an entry of the path
		}
		if r.ID.Key() != p.path.Key(n) {
			return !r.EndsLine() // the entry may be another record of this line
		}
		visitErr = cmp.Or(visit(n, r), ctx.Err())
		reachedLast = n == last
		if visitErr != nil || reachedLast {
			return false
		}
		n = p.path.Next(n)
		return true
	})
	if err := cmp.Or(readErr, visitErr); err != nil {
		return err
	}
	if !reachedLast {
		return transcript.ErrRewritten
	}
	return nil
}
