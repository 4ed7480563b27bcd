// Package aged fills a state directory with what a long time of use leaves behind, for tests and benchmarks.
package aged

import (
	"context"
	"database/sql"
	_ "embed" // the rows
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/convstream"
	"github.com/botmux/botmux/internal/store"
	"github.com/botmux/botmux/internal/transcript"
)

// Chat is the group that has every tenth conversation. The others are in nine more groups.
const Chat chat.ChatID = "oc_aged0"

// State says how much there is. All conversations are open and asleep, and their last uses are spread over a year.
type State struct {
	Conversations int
	// Messages and StreamBytes are those of each conversation.
	Messages, StreamBytes int
}

// Year is 5,000 conversations with 200,000 messages and 1 GB of streams.
var Year = State{Conversations: 5000, Messages: 40, StreamBytes: 200_000}

// ID names the nth conversation, counted from 1. The first is the one that was used last.
func ID(n int) chat.ConversationID { return chat.ConversationID(fmt.Sprintf("c%08d", n)) }

//go:embed rows.sql
var rows string

// Write adds the state to a directory that no daemon is using.
func (s State) Write(ctx context.Context, dir string) error {
	if err := s.writeRows(ctx, dir); err != nil {
		return err
	}
	streams, err := convstream.OpenSQLite(ctx, dir, zap.NewNop())
	if err != nil {
		return err
	}
	for n := 1; n <= s.Conversations && s.StreamBytes > 0 && err == nil; n++ {
		err = s.writeStream(ctx, streams, ID(n))
	}
	return errors.Join(err, streams.Close())
}

// writeRows goes past the store, which would take ten times as long.
func (s State) writeRows(ctx context.Context, dir string) error {
	st, err := store.Open(dir)
	if err != nil {
		return err
	}
	if err := st.Close(); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", filepath.Join(dir, store.FileName)+"?_pragma=cache_size(-200000)")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, rows,
		sql.Named("conversations", s.Conversations), sql.Named("messages", s.Messages), sql.Named("now", time.Now().UnixMilli()))
	return errors.Join(err, db.Close())
}

func (s State) writeStream(ctx context.Context, streams convstream.Store, id chat.ConversationID) error {
	const batchBytes, sentence = 25_000, "The quick fox checks it. "
	text := strings.Repeat(sentence, batchBytes/len(sentence))
	path := convstream.PathOf(id)
	if err := streams.Create(ctx, path, id); err != nil {
		return err
	}
	claim, err := streams.Acquire(ctx, path, "aged")
	for written := 0; written < s.StreamBytes && err == nil; written += batchBytes {
		entry := transcript.Entry{ID: transcript.ID(fmt.Sprint(written)), Role: transcript.RoleAssistant, Text: text}
		_, err = streams.Append(ctx, path, claim, convstream.Submission{}, []convstream.Record{{Kind: convstream.KindEntry, Entry: &entry}})
		claim.Sequence++
	}
	return err
}
