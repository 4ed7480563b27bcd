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
	_, err := tx.AddMessage(store.Message{Key: request.Input, Created: m.Created, State: store.Unrouted, Plain: true, Message: m})
	return err
}

// refuseUnposted ends a request that Lark has not taken. Nothing has run, so its key can be used again.
// The maker of a schedule is told in private, since nobody waits for its outcome.
func refuseUnposted(tx *store.FrontTx, request store.Request, why string) error {
	place := placeOf(request.Message)
	request.Outcome = chat.Unposted
	request.Notice = chat.Notice(chat.SayUnposted, chat.Text(place.Chat), chat.Text(why))
	request.Key = ""
	request.Message = chat.Message{}
	if err := tx.Requests().Save(request); err != nil {
		return err
	}
	wasInPrivate := place.Direct && place.Root == ""
	if request.Schedule == 0 || wasInPrivate {
		return nil
	}
	// However often the schedule runs, that is said once a day.
	topic := chat.Topic(request.Schedule.String() + "/" + time.Now().Format(time.DateOnly))
	notice := request.Notice.Add(chat.SayScheduleUnposted, chat.Text(request.Schedule.String()))
	return tx.Post(chat.Send(chat.PostKey{Topic: topic, Kind: chat.PostKind(chat.Unposted)}, chat.DirectTo(request.Sender), notice))
}
