package front

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
)

func inThread(root chat.MessageID, from chat.UserID, text string) chat.Message {
	return chat.Message{Chat: builds, Root: root, Thread: threadOf(root).Thread, Sender: from, Text: text}
}

// expectReads checks what the token in a link reads now.
func (d *daemon) expectReads(link chat.Reply, want chat.ConversationID) {
	d.t.Helper()
	_, token, _ := strings.Cut(link.Blocks[0].Phrase.Args[0].Link, "&link=")
	if got, err := d.store.WebLink(token, time.Now()); got != want || err != nil {
		d.t.Errorf("the link reads %q, want %q: %v", got, want, err)
	}
}

func TestALinkReadsOneConversationUntilItExpiresOrIsEnded(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		first, second := d.open("first", "hello").Conversation, d.open("second", "hello").Conversation
		d.expectReply(d.replyTo(inThread("first", "bob", "/web")), chat.SayWebIsOff)
		d.options.Config.HTTP = config.HTTP{Listen: "127.0.0.1:7890"}
		d.restart()
		d.expectReply(d.command("bob", "/web"), chat.SayNoConversation)
		d.expectReply(d.replyTo(inThread("first", "bob", "/web please")), chat.SayUsageWeb)

		ended := d.replyTo(inThread("first", "bob", "/web"))
		d.expectReply(ended, chat.SayWebLink, chat.SayWebLinkLife, chat.SayWebLocalOnly)
		d.options.Config.HTTP.PublicURL = "https://bot.example.com/console"
		d.restart()
		d.close(second)
		kept := d.replyTo(inThread("second", "bob", "/web"))
		d.expectReply(kept, chat.SayWebLink, chat.SayWebLinkLife)
		if link := kept.Blocks[0].Phrase.Args[0].Link; !strings.HasPrefix(link, "https://bot.example.com/console/#c="+string(second)+"&link=") {
			t.Errorf("the link is %s", link)
		}

		d.expectReads(ended, first)
		d.close(first)
		d.say(chat.Message{ID: "reopen", Chat: builds, Root: "first", Thread: threadOf("first").Thread, Sender: "bob", Text: "/reopen"})
		d.expectReply(d.replyTo(inThread("first", "bob", "/web off")), chat.SayWebLinksEnded)
		d.expectReads(ended, "")
		d.expectReads(kept, second)
		d.pass(webLinkLife)
		d.expectReads(kept, "")
	})
}

func TestOnlyAnOwnerSharesAnAdoptedPaneAndNobodySchedulesIntoIt(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.options.Config.HTTP = config.HTTP{Listen: "127.0.0.1:7890"}
		id := d.adopt("root")
		d.expectReply(d.replyTo(inThread("root", "bob", "/web")), chat.SayOwnersOnly)
		d.expectReads(d.replyTo(inThread("root", "ann", "/web")), id)
		d.expectReply(d.replyTo(inThread("root", "ann", "/schedule daily 9:00 deploy")), chat.SayItsThreadIsAdopted)
	})
}

// adopt has ann adopt a pane in a thread of the group.
func (d *daemon) adopt(root chat.MessageID) chat.ConversationID {
	d.options.Ask = func(context.Context, chat.MachineID, chat.Query) (chat.Answer, error) {
		return chat.Answer{Adoptable: []chat.Adoptable{{Pick: "7"}}}, nil
	}
	d.restart()
	return d.open(root, "/adopt work").Conversation
}

func TestAMachineDecidesWhoSharesOrSchedulesInItsConversations(t *testing.T) {
	withFleet(t, func(f fixture) {
		f.options.Config.HTTP = config.HTTP{Listen: "127.0.0.1:7890"}
		f.check(f.intake.admit(chat.Message{ID: "root", Chat: builds, Sender: "bob", MentionsBot: true, Text: "hello", Created: time.Now()}), f.router.routeAll())
		f.expectInputs(bobsLaptop, "root")
		for text, want := range map[string]chat.Say{"/web": chat.SayNotLetOnMachine, "/schedule daily 9:00 look": chat.SayMakerNotLetIn} {
			byOwnerOfBot := inThread("root", "ann", text)
			byOwnerOfBot.ID, byOwnerOfBot.Created = chat.MessageID(text), time.Now()
			f.check(f.intake.admit(byOwnerOfBot), f.router.routeAll())
			f.expectNotices(want)
		}
	})
}
