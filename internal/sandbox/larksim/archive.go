package larksim

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/botmux/botmux/internal/chat"
)

// archive holds every message, by its id, its chat and its thread.
type archive struct {
	world    *world
	messages map[chat.MessageID]*stored
	chats    map[chat.ChatID]*room
	threads  map[chat.ThreadID][]*stored
	posts    []*stored // the bot's
}

func newArchive(w *world) *archive {
	return &archive{
		world:    w,
		messages: map[chat.MessageID]*stored{},
		chats:    map[chat.ChatID]*room{},
		threads:  map[chat.ThreadID][]*stored{},
	}
}

// room is a chat.
type room struct {
	direct    bool
	all       []*stored
	topLevel  []*stored // what listing the chat gives: no replies in threads
	lastStamp time.Time // the latest Created that the simulator chose
}

// DirectChat names the direct chat of a person and the bot.
func DirectChat(user chat.UserID) chat.ChatID { return chat.ChatID("oc_direct_" + user) }

// place gives m its position below parent, opening a thread if asked to.
// A reply to a message inside a thread stays there either way.
func (a *archive) place(m, parent *stored, inThread bool) {
	m.Chat = parent.Chat
	m.ReplyTo = parent.ID
	m.Root = parent.ID
	switch {
	case parent.InThread():
		m.Root = parent.Root
		m.Thread = parent.Thread
	case inThread || parent.topic:
		if parent.Thread == "" {
			a.openThread(parent)
		}
		m.Thread = parent.Thread
	case parent.Root != "":
		m.Root = parent.Root
	}
}

// openThread makes m the root of a thread, and no longer a quotation.
func (a *archive) openThread(m *stored) {
	m.Thread = chat.ThreadID(a.world.newID("omt"))
	m.Root = ""
	a.threads[m.Thread] = []*stored{m}
}

// add stores m, whose chat must exist.
func (a *archive) add(m *stored) {
	room := a.chats[m.Chat]
	m.ID = chat.MessageID(a.world.newID("om"))
	m.Arrived = time.Now()
	m.storedAt = a.world.now()
	if m.Created.IsZero() {
		// No two messages of a chat share a stamp, so that their order is defined.
		room.lastStamp = time.UnixMilli(max(a.world.stamp().UnixMilli(), room.lastStamp.UnixMilli()+1))
		m.Created = room.lastStamp
	}
	m.Created = time.UnixMilli(m.Created.UnixMilli())
	a.messages[m.ID] = m
	room.all = insertByTime(room.all, m)
	if m.InThread() {
		a.threads[m.Thread] = insertByTime(a.threads[m.Thread], m)
	} else {
		room.topLevel = insertByTime(room.topLevel, m)
	}
	if m.Sender == BotID {
		a.posts = append(a.posts, m)
		if parent := a.messages[m.ReplyTo]; parent != nil {
			parent.replies = append(parent.replies, m)
		}
	}
}

func insertByTime(list []*stored, m *stored) []*stored {
	firstLater := sort.Search(len(list), func(i int) bool { return list[i].Created.After(m.Created) })
	return slices.Insert(list, firstLater, m)
}

// addSaid stores what a person says, and its copy in the chat if they asked for one.
func (a *archive) addSaid(say Say) *stored {
	m := compose(a.world, say)
	if parent := cmp.Or(say.Thread, say.Quote); parent != "" {
		a.place(m, a.mustFind(parent), say.Thread != "")
	} else {
		m.Chat = cmp.Or(say.Group, DirectChat(say.From))
		if a.chats[m.Chat] == nil {
			a.chats[m.Chat] = &room{direct: m.Chat == DirectChat(say.From)}
		}
	}
	a.add(m)
	if say.Topic {
		m.topic = true
		a.openThread(m)
	}
	if say.AlsoToChat {
		m.twin = compose(a.world, say)
		m.twin.Chat = m.Chat
		m.twin.twin = m
		a.add(m.twin)
	}
	return m
}

func (a *archive) mustFind(id chat.MessageID) *stored {
	m := a.messages[id]
	if m == nil {
		panic(fmt.Sprintf("larksim: there is no message %q", id))
	}
	return m
}
