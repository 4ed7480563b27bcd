package request

import (
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/store"
)

// admit puts a request into the inbox, as the message that its post has made. Lark's clock is larkAhead of ours.
func admit(tx *store.FrontTx, request store.Request, post store.Progress, larkAhead time.Duration) error {
	if len(post.Sent) == 0 {
		return refuseUnposted(tx, request, post.Loss)
	}
	m := request.Message
	m.ID = post.Sent[0]
	m.Thread = post.Thread
	m.Created = request.Created.Add(larkAhead)
	if request.Schedule != 0 { // its post names the time that it is for, and it does not grow too old
		m.Created = time.Now().Add(larkAhead)
	}
	request.Input = chat.InputKey(m.ID)
	request.Message = chat.Message{}
	if err := tx.Requests().Save(request); err != nil {
		return err
	}
	_, err := tx.Inbox().Add(store.Message{Key: request.Input, Created: m.Created, State: store.Unrouted, Plain: true, Message: m})
	return err
}

// refuseUnposted ends a request that Lark has not taken. Nothing has run, so its key can be used again.
func refuseUnposted(tx *store.FrontTx, request store.Request, why string) error {
	request.Outcome = chat.Unposted
	request.Notice = chat.Notice(chat.SayUnposted, chat.Text(request.Message.Chat), chat.Text(why))
	request.Key = ""
	request.Message = chat.Message{}
	if err := tx.Requests().Save(request); err != nil {
		return err
	}
	if request.Schedule == 0 {
		return nil
	}
	return pauseSchedule(tx, request)
}

// pauseSchedule is for one whose run could not be posted. Nobody waits for that run's outcome, so its maker is told in private.
func pauseSchedule(tx *store.FrontTx, run store.Request) error {
	notice := run.Notice.Add(chat.SayScheduleUnposted, chat.Text(run.Schedule.String()))
	key := chat.PostKey{Topic: chat.Topic(run.ID), Kind: chat.PostKind(chat.Unposted)}
	if err := tx.Outbox().Add(chat.Send(key, chat.DirectTo(run.Sender), notice)); err != nil {
		return err
	}
	schedule, err := tx.Schedules().WithID(run.Schedule)
	if schedule == nil { // this was its last run
		return err
	}
	schedule.State = store.SchedulePaused
	return tx.Schedules().Save(*schedule)
}
