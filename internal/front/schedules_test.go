package front

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/config"
	"github.com/botmux/botmux/internal/store"
)

// command has a person mention the bot at the top of the group, and returns the reply.
func (d *daemon) command(from chat.UserID, text string) chat.Reply {
	d.t.Helper()
	return d.replyTo(chat.Message{Chat: builds, Sender: from, MentionsBot: true, Text: text})
}

// replyTo gives a message an id, and returns the last thing that is posted for it.
func (d *daemon) replyTo(m chat.Message) chat.Reply {
	d.t.Helper()
	m.ID = chat.MessageID(fmt.Sprint("m", time.Now().UnixMilli()))
	d.say(m)
	d.pass(5 * time.Second)
	posts := d.deliverPosts()
	if len(posts) == 0 {
		d.t.Fatalf("%q gets no reply", m.Text)
	}
	return posts[len(posts)-1].Reply
}

func sentencesOf(reply chat.Reply) (said []chat.Say) {
	if reply.Title.Say != "" {
		said = append(said, reply.Title.Say)
	}
	for _, block := range reply.Blocks {
		said = append(said, block.Phrase.Say)
	}
	return said
}

func (d *daemon) expectReply(reply chat.Reply, want ...chat.Say) {
	d.t.Helper()
	if got := sentencesOf(reply); !slices.Equal(got, want) {
		d.t.Errorf("the reply says %q, want %q", got, want)
	}
}

func (d *daemon) schedules() []store.Schedule {
	all, err := d.Scheduler.All()
	d.check(err)
	return all
}

// passUntilDue lets time pass until the first schedule has been due for so long.
func (d *daemon) passUntilDue(since time.Duration) { d.pass(time.Until(d.schedules()[0].Due) + since) }

// onlyPost delivers the one new message that there must be.
func (d *daemon) onlyPost() store.Outgoing {
	d.t.Helper()
	posts := d.deliverPosts()
	if len(posts) != 1 {
		d.t.Fatalf("the chat gets %+v, want one post", posts)
	}
	return posts[0]
}

func TestAScheduleRunsInItsMakersNameWithNoMoreThanAUsersRights(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		made := d.command("ann", "/schedule daily 9:00 /stop")
		d.expectReply(made, chat.SayScheduleMade, chat.SayPrompt, chat.SayScheduleNextRuns, chat.SayRunsInNewThread)
		var conversations []chat.ConversationID
		for range 2 {
			d.passUntilDue(0)
			d.restart()
			d.pass(5 * time.Second)
			d.expectReply(d.onlyPost().Reply, chat.SayScheduleRun, chat.SayRunIsFor, chat.SayPrompt)
			run := d.onlyInput()
			if run.Kind != chat.InputPrompt || run.Text != "/stop" || run.From != (chat.Principal{User: "ann", Name: "Name of ann", Unattended: true}) {
				t.Errorf("the host gets %+v", run)
			}
			d.end(run, chat.Answered, "")
			conversations = append(conversations, run.Conversation)
		}
		if conversations[0] == conversations[1] {
			t.Errorf("both runs are in %s", conversations[0])
		}

		d.SetAccess(config.Access{Owners: []string{"olga"}})
		d.passUntilDue(2 * day)
		d.expectReply(d.onlyPost().Reply, chat.SayRunPrevented, chat.SayMakerNotLetIn)
		d.expectReply(d.command("olga", "/schedule run 1"), chat.SayMakerNotLetIn)
		d.expectInputs("once its maker is a stranger")
	})
}

func TestAScheduleRunsInTheConversationWhereItWasMade(t *testing.T) {
	for name, place := range map[string]chat.Message{
		"a direct chat": {Chat: private, Direct: true},
		"a thread":      {Chat: builds, MentionsBot: true, Root: "root", Thread: threadOf("root").Thread},
	} {
		withDaemon(t, func(d *daemon) {
			place.Sender, place.ID, place.Text = "bob", "first", "hello"
			d.say(place)
			d.pass(10 * time.Second)
			first := d.onlyInput()
			place.Text = "/schedule in 20 minutes look again"
			d.expectReply(d.replyTo(place), chat.SayScheduleMade, chat.SayPrompt, chat.SayScheduleOnlyRun, chat.SayRunsHere)
			d.passUntilDue(0)
			d.onlyPost()
			if run := d.onlyInput(); run.Conversation != first.Conversation || len(d.schedules()) != 0 {
				t.Errorf("in %s the host gets %+v, and there are still %+v", name, run, d.schedules())
			}
		})
	}
}

func TestAfterDowntimeThereIsOneLateRunAndNoneBehindIt(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.command("bob", "/schedule hourly check")
		due := d.schedules()[0].Due
		d.kill()
		time.Sleep(time.Until(due) + 5*time.Hour + 10*time.Minute)
		d.start()
		d.pass(5 * time.Second)
		late := d.onlyPost().Reply
		d.expectReply(late, chat.SayScheduleRun, chat.SayRunIsFor, chat.SayRunIsLate, chat.SayRunsMissed, chat.SayPrompt)
		if lateBy, missed := late.Blocks[1].Phrase.Args[0].Span.Truncate(time.Minute), late.Blocks[2].Phrase.Args[0].Text; lateBy != 10*time.Minute || missed != "5" {
			t.Errorf("it says that it is %s late, and that %s runs were missed", lateBy, missed)
		}
		run := d.onlyInput()

		d.pass(3 * time.Hour)
		d.expectReply(d.onlyPost().Reply, chat.SayRunSkipped)
		d.expectReply(d.command("bob", "/schedule run 1"), chat.SayScheduleBusy)
		d.expectInputs("while the run goes on")
		d.end(run, chat.Answered, "")
		d.passUntilDue(0)
		d.onlyPost()
		d.onlyInput()
	})
}

func TestARunThatWaitsForLarkDoesNotGrowTooOld(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.command("bob", "/schedule daily 9:00 check")
		d.passUntilDue(3 * time.Hour)
		d.onlyPost()
		d.onlyInput()
	})
}

func TestAScheduleWhoseRunCannotBePostedIsPausedAndItsMakerIsTold(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.command("bob", "/schedule daily 9:00 check")
		d.passUntilDue(0)
		d.losePosts()
		told := d.onlyPost()
		d.expectReply(told.Reply, chat.SayUnposted, chat.SayScheduleUnposted)
		if told.To != chat.DirectTo("bob") {
			t.Errorf("that goes to %+v", told.To)
		}
		d.pass(2 * day)
		d.expectNotices()
	})
}

func TestAScheduleIsChangedByItsMakerOrAnOwnerAndSeenOnlyInItsChat(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		d.expectReply(d.command("bob", "/schedule"), chat.SayNoSchedules, chat.SayScheduleExamples)
		d.command("ann", "/schedule daily 9:00 hers")
		card := d.command("bob", "／schedule每天9点总结")
		press := func(by chat.UserID, button chat.Button, want chat.Say) {
			t.Helper()
			d.expectToast(string(by), chat.Click{By: by, Chat: builds, Card: button.Card, Choice: button.Choice}, want)
			d.pass(5 * time.Second)
		}
		press("bob", d.command("ann", "/schedule list").Blocks[1].Buttons[2], chat.SayOnlySender)
		press("bob", card.Buttons[1], chat.SayClickTaken)
		paused := d.onlyPost().Reply
		d.expectReply(paused, chat.SaySchedulePaused, chat.SayScheduleEntry)

		d.expectReply(d.command("bob", "/schedule delete 1"), chat.SayNotYourSchedule)
		for _, args := range []string{"pause", "delete all", "delete 2 3", "run 2 now"} {
			d.expectReply(d.command("bob", "/schedule "+args), chat.SayNoSuchSchedule)
		}
		inPrivate := func(text string) chat.Reply {
			return d.replyTo(chat.Message{Chat: private, Direct: true, Sender: "ann", Text: text})
		}
		d.expectReply(inPrivate("/schedule"), chat.SayScheduleList, chat.SayScheduleEntry)
		d.expectReply(inPrivate("/schedule run 2"), chat.SayNoSuchSchedule)
		d.expectReply(inPrivate("/schedule 删除１"), chat.SayScheduleDeleted, "")

		d.takeNotices()
		d.pass(12 * time.Hour)
		d.expectNotices()
		press("olga", paused.Blocks[0].Buttons[1], chat.SayClickTaken)
		d.expectReply(d.onlyPost().Reply, chat.SayScheduleResumed, chat.SayScheduleEntry)
		d.expectInputs("after the pause")
		d.expectReply(d.command("olga", "/schedule Run #2."), chat.SayScheduleStarted, chat.SayScheduleEntry)
		if run := d.onlyInput(); run.Text != "总结" || run.From.User != "bob" {
			t.Errorf("the host gets %+v", run)
		}
	})
}

func TestABadScheduleGetsItsLimitOrAnExample(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		for args, want := range map[string][]chat.Say{
			"now and then, tidy up":    {chat.SayScheduleUnreadable, chat.SayScheduleExamples},
			"daily 9:00":               {chat.SayScheduleNoPrompt, chat.SayScheduleExamples},
			"0 9 30 2 * leap":          {chat.SayScheduleNever, chat.SayScheduleExamples},
			"* * * * * spin":           {chat.SayScheduleTooFrequent},
			"1999-12-31 9:00 too late": {chat.SaySchedulePast},
		} {
			d.expectReply(d.command("bob", "/schedule "+args), want...)
		}
		withFile := chat.Message{Chat: builds, Sender: "bob", MentionsBot: true, Text: "/schedule daily 9:00 read it", Attachments: []chat.Attachment{{}}}
		d.expectReply(d.replyTo(withFile), chat.SayScheduleOnlyText)

		for range 20 {
			d.command("bob", "/schedule in 5 hours check")
		}
		d.expectReply(d.command("ann", "/schedule daily 9:00 in a full chat"), chat.SayTooManySchedules)
		byFullPerson := chat.Message{Chat: "bob", Direct: true, Sender: "bob", Text: "/schedule daily 9:00 more"}
		d.expectReply(d.replyTo(byFullPerson), chat.SayTooManySchedules)
	})
}

func TestAScheduleThatWasDeletedDuringDowntimeDoesNotRun(t *testing.T) {
	for name, place := range map[string]chat.Message{"a direct chat": {Chat: private, Direct: true}, "a group": {Chat: builds, MentionsBot: true}} {
		withDaemon(t, func(d *daemon) {
			place.Sender, place.Text = "bob", "/schedule in 10 minutes deploy"
			d.replyTo(place)
			d.kill()
			place.ID, place.Text = "missed", "/schedule delete 1"
			d.write(place)
			time.Sleep(20 * time.Minute)
			d.start()
			d.pass(time.Minute)
			d.expectReply(d.onlyPost().Reply, chat.SayScheduleDeleted, "")
			d.expectInputs("in " + name)
		})
	}
}

func TestAThreadsScheduleRunsInNoOtherPlaceThanItsConversation(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		id := d.open("root", "hello").Conversation
		d.replyTo(inThread("root", "bob", "/schedule daily 9:00 clean up"))
		d.passUntilDue(0)
		detoured := d.waitingPosts()[0]
		detoured.Progress.Sent = []chat.MessageID{"in no thread"}
		d.check(d.store.Update(func(tx *store.FrontTx) error { return tx.Outbox().Finish(detoured) }))
		d.pass(10 * time.Second)
		run := d.onlyInput()
		if run.Conversation != id {
			t.Errorf("the host gets %+v", run)
		}

		d.end(run, chat.Answered, "")
		d.close(id)
		d.passUntilDue(2 * day)
		d.expectReply(d.onlyPost().Reply, chat.SayRunPrevented, chat.SayItsThreadIsClosed)
		if err := d.Scheduler.Do("run", 1); err == nil || !strings.Contains(err.Error(), "/reopen") {
			t.Errorf("the operator is told: %v", err)
		}
		d.expectInputs("once it is closed")
	})
}

func TestTheCommandThatADeletionShowsMakesTheScheduleAgain(t *testing.T) {
	withDaemon(t, func(d *daemon) {
		for i, args := range []string{"daily 9:00: 3 things", "0 9 * * 1: 5 more", "每天9点总结", "`@daily`\ntwo\nlines"} {
			d.command("bob", "/schedule "+args)
			before := d.schedules()[i]
			d.command("bob", d.command("bob", "/schedule delete "+before.ID.String()).Blocks[1].Code)
			if after := d.schedules()[i]; after.Rule != before.Rule || after.Prompt != before.Prompt {
				t.Errorf("%+v comes back as %+v", before, after)
			}
		}
	})
}
