// Package storetest makes and reads a store as only tests need to.
package storetest

import (
	"errors"

	"github.com/botmux/botmux/internal/store"
)

// Pending returns the rows of a queue, in order.
func Pending[T any](queue store.Queue[T]) ([]store.Queued[T], error) {
	entries, err := queue.After(0)
	var rows []store.Queued[T]
	for _, entry := range entries {
		payload, readErr := queue.Payload(entry.Seq)
		if payload != nil {
			rows = append(rows, store.Queued[T]{Seq: entry.Seq, Conversation: entry.Conversation, Payload: *payload})
		}
		err = errors.Join(err, readErr)
	}
	return rows, err
}
