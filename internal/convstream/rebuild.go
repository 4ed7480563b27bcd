package convstream

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
)

// rebuilderPrefix opens the id of a producer that is making a stream from nothing. When it is done, it claims the
// stream under a plain id. So a rebuild that is under way, or that a crash has cut short, is not taken for the whole stream.
const rebuilderPrefix = "rebuilding-"

// CheckWhole returns ErrNotFound if a stream is missing, or if its rebuild has not finished.
func CheckWhole(ctx context.Context, s Store, path Path) error {
	_, err := metaOfWhole(ctx, s, path)
	return err
}

func metaOfWhole(ctx context.Context, s Store, path Path) (Meta, error) {
	meta, err := s.Meta(ctx, path)
	isUnfinished := meta.Producer == "" || strings.HasPrefix(string(meta.Producer), rebuilderPrefix)
	if err == nil && isUnfinished {
		return Meta{}, ErrNotFound
	}
	return meta, err
}

// rebuild is project for a stream that may be missing, in whole or in part.
func (p *projector) rebuild(ctx context.Context, src Source) error {
	path := PathOf(p.conv)
	err := CheckWhole(ctx, p.store, path)
	if err == nil {
		return p.project(ctx, src)
	}
	if !errors.Is(err, ErrNotFound) {
		return err
	}
	p.forget()
	err = p.start(ctx, src, ProducerID(rebuilderPrefix+rand.Text()))
	if err == nil {
		err = p.project(ctx, src)
	}
	if err == nil {
		err = p.writer.claimAs(ctx, ProducerID(rand.Text()))
	}
	if err != nil {
		p.forget() // so that the next attempt is a rebuild too
	}
	return err
}

// Rebuilder is a Store whose Meta and Read rebuild a missing stream from its transcript, and wait for that.
// A rebuilt stream is a new incarnation, so an offset of the lost one gets ErrOffsetGone.
type Rebuilder struct {
	Store
	Projections *Projections
	// Locate says where a conversation's transcript is. It returns ErrNotFound if the
	// conversation is unknown or has expired, and ErrNoTranscript if the transcript is gone.
	Locate func(chat.ConversationID) (Source, error)
}

// Meta implements Store.
func (r Rebuilder) Meta(ctx context.Context, path Path) (Meta, error) {
	meta, err := metaOfWhole(ctx, r.Store, path)
	if !errors.Is(err, ErrNotFound) {
		return meta, err
	}
	if err := r.rebuild(ctx, path); err != nil {
		return Meta{}, err
	}
	return r.Store.Meta(ctx, path)
}

// Read implements Store.
func (r Rebuilder) Read(ctx context.Context, path Path, from Offset, limit int) (Page, error) {
	isFirstRead := from.Incarnation == ""
	if isFirstRead {
		if _, err := r.Meta(ctx, path); err != nil { // it waits until the stream is whole
			return Page{}, err
		}
	}
	page, err := r.Store.Read(ctx, path, from, limit)
	if !errors.Is(err, ErrNotFound) {
		return page, err
	}
	if err := r.rebuild(ctx, path); err != nil {
		return Page{}, err
	}
	return r.Store.Read(ctx, path, from, limit)
}

// Mend reads a whole stream, so that it is rebuilt if it is missing or if any of it is damaged.
func (r Rebuilder) Mend(ctx context.Context, conv chat.ConversationID) error {
	path := PathOf(conv)
	meta, err := r.Meta(ctx, path)
	if err != nil {
		return err
	}
	err = replay(ctx, r, path, Start, meta.Tail, func(Record) error { return nil })
	if errors.Is(err, ErrOffsetGone) { // it has been rebuilt on the way
		return nil
	}
	return err
}

func (r Rebuilder) rebuild(ctx context.Context, path Path) error {
	conv, err := ConversationOf(path)
	if err != nil {
		return err
	}
	src, err := r.Locate(conv)
	if err != nil {
		return err
	}
	rebuildErr := r.Projections.Rebuild(ctx, conv, src)
	// If the conversation has expired meanwhile, its stream may have been deleted just before it was made anew.
	_, err = r.Locate(conv)
	if errors.Is(err, ErrNotFound) {
		return errors.Join(err, r.Projections.Delete(conv))
	}
	return rebuildErr
}

// ProjectInMemory makes a conversation's stream for a reader that has no daemon to do it.
// messageOf returns the chat message that was typed as a prompt, or "".
func ProjectInMemory(ctx context.Context, conv chat.ConversationID, src Source, messageOf func(prompt string) chat.MessageID) (Store, error) {
	p := projector{store: NewMemory(zap.NewNop()), log: zap.NewNop(), conv: conv, messageOf: messageOf}
	return p.store, p.project(ctx, src)
}
