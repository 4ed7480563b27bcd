package bridge

import (
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
	"github.com/botmux/botmux/internal/store"
)

// fill gives every exported field below value a value that is not zero.
func fill(value reflect.Value, name string) {
	switch {
	case !value.CanSet():
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.UnixMilli(int64(len(name)))))
	case value.Kind() == reflect.String:
		value.SetString(name)
	case value.Kind() == reflect.Int:
		value.SetInt(int64(len(name)))
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.Struct:
		for i := range value.NumField() {
			fill(value.Field(i), name+"."+value.Type().Field(i).Name)
		}
	}
}

func filled[T any]() (value T) {
	fill(reflect.ValueOf(&value).Elem(), "")
	return value
}

// A field that is added to the state, and not to the store, fails this test.
func TestAllThatIsCommittedIsLoadedAgain(t *testing.T) {
	want := conversation.State{
		Record: filled[conversation.Record](),
		Cards:  filled[conversation.Cards](),
		Inputs: []conversation.Input{filled[conversation.Input]()},
		Tasks:  []conversation.Task{filled[conversation.Task]()},
		Grants: []conversation.Grant{filled[conversation.Grant]()},
	}
	id := want.Record.ID
	want.Record.Process = conversation.Process{Phase: conversation.InUse} // the rest of it is kept only in memory
	want.Inputs[0].Stage = conversation.Running
	want.Inputs[0].Content = &chat.Input{Conversation: id, Key: "m1", Text: "hello"}
	want.Cards.Questions = []conversation.Question{filled[conversation.Question]()}
	want.Cards.Questions[0].Card = &chat.Card{ID: "question"}
	want.Cards.Progress.Card = &chat.Card{ID: "progress"}
	want.Cards.Hold.Card = &chat.Card{ID: "hold"}
	want.Cards.Screen.Card = &chat.Card{ID: "screen"}
	want.Cards.Continue = &chat.Card{ID: "continue"}

	withHost(t, func(h *host) {
		synctest.Wait() // the bridge has found nothing to resume, so no loop reads these rows
		change := conversation.Change{Record: &want.Record, Cards: &want.Cards, Tasks: &want.Tasks, Inputs: want.Inputs, Grants: want.Grants}
		h.check(h.store.Host().Update(func(tx *store.HostTx) error { return tx.AddInput(*want.Inputs[0].Content, "tag") }))
		h.check(h.commit(id, change))
		got, err := loadState(h.store.Host(), id)
		h.check(err)
		if !reflect.DeepEqual(*got, want) {
			h.t.Errorf("loaded\n%+v, want\n%+v", *got, want)
		}
	})
}
