package tenant

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/outbox"
	"github.com/botmux/botmux/internal/support/retry"
)

// clickStep is a card that the owner is asked to click.
type clickStep struct {
	name, assumption string
	task             string // for the terminal
	card             chat.Reply
}

func (o *owner) checkButton(ctx context.Context) {
	card := o.request(1, chat.SayTestPress.With()).WithButton(chat.SayTestButton)
	card.Buttons[0].Tone = chat.ToneGood
	o.checkClick(ctx, clickStep{
		name:       "button",
		assumption: "A press on a button arrives, with who pressed which",
		task:       "press the button on the last card",
		card:       card,
	})
}

// The fields of the form are named as a finding names them.
const (
	selectField      = "select"
	multiSelectField = "multiselect"
	inputField       = "input"
	optionalField    = "optional"
)

var requiredFields = []string{selectField, multiSelectField, inputField}

func (o *owner) checkForm(ctx context.Context) {
	card := o.request(2, chat.SayTestSubmit.With()).WithButton(chat.SaySend)
	options := []string{"A", "B", "C"}
	card.Fields = []chat.Field{
		{Name: selectField, Label: chat.SayTestPickOne.With(), Options: options},
		{Name: multiSelectField, Label: chat.SayTestPickSome.With(), Options: options, Multi: true},
		{Name: inputField, Label: chat.SayTestTypeWord.With()},
		{Name: optionalField, Label: chat.SayTestLeaveEmpty.With(), Options: options, Multi: true},
	}
	card.Buttons[0].Tone = chat.ToneGood
	for _, name := range requiredFields {
		card.Buttons[0].Requires = append(card.Buttons[0].Requires, []string{name})
	}
	o.checkClick(ctx, clickStep{
		name:       "form",
		assumption: "A form's submit arrives, with what was entered",
		task:       "fill in the form and send it",
		card:       card,
	})
}

// checkClick asks for a click, answers it with a new card as the front does, and then sees what stays.
func (o *owner) checkClick(ctx context.Context, step clickStep) {
	a := o.report.assume(step.name, step.assumption)
	card := chat.NewCard(o.thread.cardID("ask-"+step.name), "", o.thread.to, chat.NeedOwner, step.card)
	closed := func(click chat.Click) chat.Reply {
		return chat.Reply{Title: card.Reply.Title, Blocks: []chat.Block{{Phrase: card.Reply.Chosen(click)}}}
	}
	expected := &expectedClick{
		card:  card,
		next:  func(click chat.Click) chat.Body { return o.thread.renderPatch(inResponse.on(closed(click))) },
		taken: make(chan chat.Click, 1),
	}
	stop := o.listener.expectClick(expected)
	defer stop()
	message, err := o.thread.ask(ctx, card.Reply)
	if err != nil {
		a.failed("the card that asks for it", err)
		return
	}

	click, came := await(ctx, o, a, step.task, expected.taken, stop)
	clicked := time.Now()
	if !came {
		o.reportNoClick(a, expected.incomplete)
		o.thread.stopAsking(ctx, chat.SayTestSkipped)
		return
	}
	o.thread.forgetRequest()
	isWhole := click.By == o.id && click.Chat == o.thread.to.Chat && click.Message == message &&
		click.Card == card.ID && click.Choice == chat.OnlyChoice
	switch {
	case !isWhole:
		a.broken("it arrived, but without the right person, chat, card or button", fixByReport)
	case len(card.Reply.Fields) == 0:
		a.held("it named the owner, the card and the button")
	default:
		o.reportForm(a, click)
	}

	response := o.report.assume(step.name+" card", "The card in the response to the click stays")
	checkStays(ctx, o.thread, response, message, inResponse)
	_ = retry.Sleep(ctx, outbox.PauseAfterClick-time.Since(clicked)) // Once ctx has ended, the calls below fail unreported.
	patch := o.report.assume(step.name+" patch", fmt.Sprintf("A patch %.0f s after the click stays", outbox.PauseAfterClick.Seconds()))
	checkPatchStays(ctx, o.thread, patch, message, closed(click))
}

func (o *owner) reportNoClick(a assumption, incomplete *chat.Click) {
	if incomplete == nil {
		a.untried("none came within "+o.waitInWords(),
			"if you did press, and Lark showed an error such as 200340, run `botmux setup --repair`")
		return
	}
	var empty []string
	for _, name := range requiredFields {
		if incomplete.Field(name) == "" {
			empty = append(empty, name)
		}
	}
	a.broken("it arrived with nothing for: "+strings.Join(empty, ", "), "if you had filled those in, "+fixByReport)
}

func (o *owner) reportForm(a assumption, click chat.Click) {
	observed := "it had the select, the multi-select and the input"
	if click.Field(optionalField) == "" {
		observed += ", and a multi-select could stay empty"
	}
	a.held(observed)
	if o.listener.shapeOf(click.Message).HasValue {
		o.report.note(a.name, "The submit carried its button's value")
	} else {
		o.report.note(a.name, "The submit carried no value, so botmux went by the button's name")
	}
}
