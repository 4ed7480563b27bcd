package tenant

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
	"github.com/botmux/botmux/internal/front/lark"
	"github.com/botmux/botmux/internal/front/render"
)

// sending has the checks that need nothing of the owner.
type sending struct {
	thread *thread
	report *report
	owner  chat.UserID

	// The cards that later checks come back to. An id is empty if Lark refused that card.
	answer, progress posted
}

type posted struct {
	lark.Sent
	body chat.Body
	uuid string
}

func (s *sending) check(ctx context.Context) {
	s.checkCards(ctx)
	s.checkThread()
	s.checkLongAnswer(ctx)
	s.checkUpload(ctx, s.report.assume("image", "Lark takes an image"), "selftest.png", true, sampleImage())
	s.checkUpload(ctx, s.report.assume("file", "Lark takes a file"), "selftest.md", false, []byte(sampleMarkdown))
	s.checkUUID(ctx)
	s.checkPatch(ctx)
	s.checkReaction(ctx)
	s.checkListing(ctx)
}

func (s *sending) checkCards(ctx context.Context) {
	a := s.report.assume("cards", "Lark takes each kind of card as botmux renders it")
	var taken, refused, fixes []string
	post := func(kind string, reply chat.Reply) posted {
		card := chat.NewCard(s.thread.cardID(kind), "", s.thread.to, chat.NeedOwner, labelled(reply))
		p := posted{body: s.thread.render(card.Reply), uuid: rand.Text()}
		var err error
		p.Sent, err = s.thread.postAs(ctx, p.body, p.uuid)
		if err == nil {
			taken = append(taken, kind)
			return p
		}
		observed, fix := describeFailure(err)
		refused = append(refused, fmt.Sprintf("the %s card %s", kind, observed))
		fixes = append(fixes, fix)
		return p
	}
	s.answer = post("answer", sampleAnswer())
	s.progress = post("progress", sampleProgress())
	for _, sample := range samplesWithButtons(s.owner) {
		post(sample.kind, sample.reply)
	}
	if len(refused) > 0 {
		slices.Sort(fixes)
		a.broken(strings.Join(refused, "\n"), strings.Join(slices.Compact(fixes), "\n"))
		return
	}
	a.held("it took " + strings.Join(taken, ", "))
}

func (s *sending) checkThread() {
	a := s.report.assume("thread", "A reply can open a thread in a direct chat")
	switch {
	case len(s.thread.posted) == 0:
		a.untried("Lark took no reply", "")
	case s.thread.posted[0].Thread == "":
		a.broken("Lark's answer to the reply names no thread", fixByReport)
	default:
		a.held("Lark's answer to the reply names its thread")
	}
}

func (s *sending) checkLongAnswer(ctx context.Context) {
	a := s.report.assume("long answer", "Lark takes a card as full as botmux fills one")
	body := s.thread.render(longestAnswer(s.thread.renderer))
	inRequest, _ := json.Marshal(body.Content) // A string always encodes.
	what := fmt.Sprintf("a card of %d bytes", len(inRequest))
	if _, err := s.thread.post(ctx, body); err != nil {
		a.failed(what, err)
		return
	}
	a.held("it took " + what)
}

func (s *sending) checkUpload(ctx context.Context, a assumption, name string, isImage bool, data []byte) {
	var body chat.Body
	err := withRetries(ctx, func() (err error) {
		body, err = s.thread.lark.Upload(ctx, name, isImage, bytes.NewReader(data))
		return err
	})
	if err != nil {
		a.failed("the upload", err)
		return
	}
	if _, err := s.thread.post(ctx, body); err != nil {
		a.failed("the message with the upload", err)
		return
	}
	a.held("it took the upload, and the message with it")
}

func (s *sending) checkUUID(ctx context.Context) {
	a := s.report.assume("uuid", "Sending again with the same uuid makes no second message")
	if s.answer.ID == "" {
		a.untried("there is no card to send again", "")
		return
	}
	again, err := s.thread.postAs(ctx, s.answer.body, s.answer.uuid)
	switch {
	case err != nil:
		a.failed("the repeat", err)
	case again.ID != s.answer.ID:
		a.broken("it made a second message, so a reply can arrive twice after a timeout", fixByReport)
	default:
		a.held("Lark answered with the first message")
	}
}

func (s *sending) checkPatch(ctx context.Context) {
	a := s.report.assume("patch", "A patch replaces a card")
	if s.progress.ID == "" {
		a.untried("there is no card to patch", "")
		return
	}
	checkPatchStays(ctx, s.thread, a, s.progress.ID, labelled(notice.ProgressOver(time.Minute)))
}

func (s *sending) checkReaction(ctx context.Context) {
	a := s.report.assume("reaction", "The bot can add a reaction, and remove it")
	client, root := s.thread.lark, s.thread.to.Root
	reactCtx, cancel := withGrace(ctx)
	defer cancel()
	err := withRetries(ctx, func() (err error) {
		s.thread.reaction, err = client.React(reactCtx, root)
		return err
	})
	if err != nil {
		a.failed("adding it", err)
		return
	}
	if err := withRetries(ctx, func() error { return client.Unreact(ctx, root, s.thread.reaction) }); err != nil {
		a.failed("removing it", err)
		return
	}
	s.thread.reaction = ""
	a.held("Lark did both")
}

// checkListing looks for the test's messages as the outbox looks for a reply whose fate it does not know.
func (s *sending) checkListing(ctx context.Context) {
	listing := s.report.assume("list", "Listing a thread finds every message in it")
	readBack := s.report.assume("read back", "botmux knows its own card when Lark gives it back")
	var listed []lark.Posted
	err := withRetries(ctx, func() (err error) {
		listed, err = s.thread.lark.ReadBack(ctx, s.thread.to, s.thread.began)
		return err
	})
	if err != nil {
		listing.failed("listing the thread", err)
		readBack.untried("the thread could not be listed", "")
		return
	}
	bodies := map[chat.MessageID]chat.Body{}
	for _, message := range listed {
		bodies[message.ID] = message.Body
	}
	isListed := func(sent lark.Sent) bool { return bodies[sent.ID].Type != "" }
	unlisted := slices.DeleteFunc(slices.Clone(s.thread.posted), isListed)
	if total := len(s.thread.posted); len(unlisted) > 0 {
		listing.broken(fmt.Sprintf("%d of %d messages are missing from the list", len(unlisted), total), fixByReport)
	} else {
		listing.held(fmt.Sprintf("it found all %d", total))
	}

	seen := bodies[s.answer.ID]
	switch {
	case !isListed(s.answer.Sent):
		readBack.untried("the answer's card is not in the list", "")
	case !render.Same(s.answer.body, seen):
		readBack.broken("it did not, so a reply can arrive twice after an outage of over an hour", fixByReport)
	case seen.Content == s.answer.body.Content:
		readBack.held("it did; the card came back byte for byte")
	default:
		readBack.held("it did, though Lark had rewritten the card")
	}
}
