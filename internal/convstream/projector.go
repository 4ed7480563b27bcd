package convstream

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// projector brings one stream in line with its transcript. It reads the transcript into a
// transcript.Path, compares that with the stream, and appends the difference.
//
// The stream is its only durable state, so a new projector goes on where any other left off.
// It finds the difference in difference.go, and appends it in batches.go.
type projector struct {
	store Store
	log   *zap.Logger
	conv  chat.ConversationID
	// messageOf returns the chat message that was typed as a prompt, or "".
	messageOf func(prompt string) chat.MessageID

	// writer is nil until the stream has been claimed.
	writer *writer
	// unconfirmed is a batch that may or may not be in the stream. It is sent again before anything else.
	unconfirmed *draft

	reading reading
	// srcFromStream says that the source being read did not come from the caller, but is the session at which the stream was found.
	srcFromStream bool
	// earlierSessions are the sessions that this projector has moved away from.
	earlierSessions []transcript.SessionID

	// What the stream holds is known in one of two ways. After a start or a change of
	// session, outline lists its entries. Once they have been matched with the path,
	// outline is nil, and tip says where on the path the stream ends.
	outline *outline
	tip     tip
	// sawOutlineLeaf says that the file contains the last entry of outline.
	sawOutlineLeaf bool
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
		if err := p.start(ctx, src, ProducerID(rand.Text())); err != nil {
			return err
		}
	}
	if err := p.flush(ctx); err != nil {
		return err
	}
	if src.continues(p.reading.src) && !p.srcFromStream {
		src.Reason = cmp.Or(p.reading.src.Reason, src.Reason)
	} else if err := p.leaveSession(ctx); err != nil {
		return err
	}
	p.reading.setSource(src)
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
	p.earlierSessions = append(p.earlierSessions, p.reading.src.Session)
	p.reading.discard()
	p.srcFromStream = false
	return nil
}

// isOutOfStep reports whether err shows that the stream is not what the projector takes it to be.
func isOutOfStep(err error) bool {
	return errors.Is(err, ErrSequenceConflict) ||
		errors.Is(err, ErrIncarnationMismatch) ||
		errors.Is(err, ErrOffsetGone)
}

// start claims the stream before it reads it, so that no earlier writer can add a batch in between.
func (p *projector) start(ctx context.Context, src Source, producer ProducerID) error {
	w, err := newWriter(ctx, p.store, p.log, p.conv, producer)
	if err != nil {
		return err
	}
	stored, err := w.outline(ctx)
	if err != nil {
		return err
	}
	p.writer = w
	p.outline = stored
	p.reading.setSource(src)
	if stored.session != "" && stored.session != src.Session {
		// The stream is still at an earlier session, whose end may be missing after a crash.
		// That session is finished first. It counts as foreign, since anyone may have resumed it meanwhile.
		earlier := src.Format.Find(stored.session, src.Path)
		p.reading.setSource(Source{Format: src.Format, Session: stored.session, Path: earlier, Foreign: true})
		p.srcFromStream = true
	}
	return nil
}

// catchUp reads what is new in the current session's file, and writes the difference to the stream.
func (p *projector) catchUp(ctx context.Context) error {
	size, err := p.reading.size()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	err = p.read(ctx, size)
	if err == nil {
		endsInHalfLine := p.reading.readTo < size
		err = p.writeDifference(ctx, endsInHalfLine)
	}
	if errors.Is(err, transcript.ErrRewritten) {
		p.reading.discard() // the next attempt reads the history from its start
	}
	return err
}

// read extends the path up to size.
func (p *projector) read(ctx context.Context, size int64) error {
	if !p.reading.hasBegun() {
		if err := p.beginReading(ctx); err != nil {
			return err
		}
	}
	return p.reading.extend(ctx, size, p.isOurs, p.followOutlineLeaf)
}

// beginReading starts a new path. The tip means nothing on that, so an outline is needed.
func (p *projector) beginReading(ctx context.Context) error {
	if p.outline == nil {
		stored, err := p.writer.outline(ctx)
		if err != nil {
			return err
		}
		p.outline = stored
	}
	p.reading.begin()
	p.sawOutlineLeaf = false
	return nil
}

// followOutlineLeaf takes the record that was just added to the path. If the stream ends at
// that record, then its branch was ours, whatever else had been written by then.
func (p *projector) followOutlineLeaf(r transcript.Record) {
	isLookedFor := p.outline != nil && !p.sawOutlineLeaf
	if isLookedFor && r.ID != "" && r.ID == p.outline.leaf {
		p.reading.path.EndAtLast()
		p.sawOutlineLeaf = true
	}
}

// isOurs reports whether a record is known to come from our own process.
func (p *projector) isOurs(r transcript.Record) bool {
	mayBeForeign := p.reading.src.Foreign || r.End <= p.reading.src.ForeignUntil
	if !mayBeForeign {
		return true
	}
	return r.Kind == transcript.KindPrompt && p.messageOf(r.Text) != ""
}
