package convstream

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"go.uber.org/zap"
	"pgregory.net/rapid"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/transcript"
)

// excerpted is a stream, and a reader who knows it only from excerpts.
type excerpted struct {
	t     failer
	store *Memory
	claim Claim

	shown         []transcript.ID
	earlier, next chat.StreamOffset
}

const excerptedID chat.ConversationID = "excerpted"

func newExcerpted(t failer) *excerpted {
	e := &excerpted{t: t, store: NewMemory(zap.NewNop())}
	e.createAnew()
	return e
}

func (e *excerpted) createAnew() {
	ctx, path := context.Background(), PathOf(excerptedID)
	check(e.t, e.store.Delete(ctx, path))
	check(e.t, e.store.Create(ctx, path, excerptedID))
	var err error
	e.claim, err = e.store.Acquire(ctx, path, "test")
	check(e.t, err)
}

func (e *excerpted) add(records []Record) {
	_, err := e.store.Append(context.Background(), PathOf(excerptedID), e.claim, Submission{}, records)
	check(e.t, err)
	e.claim.Sequence++
}

func (e *excerpted) read(query chat.ExcerptQuery) (ids []transcript.ID, position chat.Position) {
	query.Conversation = excerptedID
	found, position, err := ReadExcerpt(context.Background(), e.store, query)
	check(e.t, err)
	for _, entry := range found {
		ids = append(ids, entry.ID)
	}
	return ids, position
}

// catchUp does as the console's page does.
func (e *excerpted) catchUp() {
	for isBehind := true; isBehind; {
		ids, position := e.read(chat.ExcerptQuery{After: e.next})
		lastKept := slices.Index(e.shown, transcript.ID(position.RewoundTo))
		switch {
		case position.Fresh:
			e.shown, e.earlier = nil, position.Earlier
		case position.RewoundTo != "" && lastKept < 0:
			e.next = ""
			continue
		case position.RewoundTo != "":
			e.shown = e.shown[:lastKept+1]
		}
		e.shown = append(e.shown, ids...)
		e.next, isBehind = position.Next, position.Behind
	}
}

func (e *excerpted) showEarlier() {
	ids, position := e.read(chat.ExcerptQuery{Before: e.earlier})
	e.shown, e.earlier = append(ids, e.shown...), position.Earlier
}

func TestExcerptsAddUpToThePath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := newExcerpted(t)
		var path []transcript.ID
		for range rapid.IntRange(0, 30).Draw(t, "batches") {
			var records []Record
			switch rapid.IntRange(0, 12).Draw(t, "event") {
			case 0:
				e.createAnew()
				path = nil
			case 1:
				records, path = cutTo(""), nil
			case 2, 3, 4:
				if len(path) > 0 {
					path = path[:rapid.IntRange(1, len(path)).Draw(t, "kept")]
					records = cutTo(path[len(path)-1])
				}
			case 5, 6, 7:
				e.catchUp()
			}
			for range rapid.SampledFrom([]int{0, 1, 90, 250}).Draw(t, "entries") {
				id := fmt.Sprint(len(path)) // so an entry that was dropped comes back
				records, path = append(records, entries(id)...), append(path, transcript.ID(id))
			}
			if len(records) > 0 {
				e.add(records)
			}
		}
		e.catchUp()
		for e.earlier != "" {
			e.showEarlier()
		}
		if !slices.Equal(e.shown, path) {
			t.Fatalf("the reader has %v, want %v", e.shown, path)
		}
	})
}

func TestAnExcerptOfALongStreamIsShort(t *testing.T) {
	e := newExcerpted(t)
	e.catchUp()
	for i := range 1000 {
		e.add(entries(fmt.Sprint(i)))
	}
	latest, position := e.read(chat.ExcerptQuery{})
	equal(t, len(latest), excerptEntries)
	equal(t, latest[len(latest)-1], "999")
	equal(t, position.Earlier != "", true)

	added, position := e.read(chat.ExcerptQuery{After: e.next})
	equal(t, len(added), excerptEntries)
	equal(t, position.Behind, true)

	check(t, e.store.Delete(t.Context(), PathOf(excerptedID)))
	_, position = e.read(chat.ExcerptQuery{After: e.next})
	equal(t, position, chat.Position{Fresh: true})
}
