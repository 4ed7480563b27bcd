package chat

import (
	"slices"
	"strconv"
	"strings"
)

// Need says who may press a card's buttons. The front compares it with a
// person's role at the time of the click.
type Need string

// The needs.
const (
	NeedUser     Need = "user"
	NeedApprover Need = "approver"
	NeedOwner    Need = "owner"
)

// Card is a reply with buttons. Only one click on it ever counts.
type Card struct {
	ID    CardID  `json:"id"`
	Post  PostKey `json:"post"`
	To    Target  `json:"to"`
	Reply Reply   `json:"reply"`
	Need  Need    `json:"need"`
	// For, if set, is the only person besides the owners who may click.
	For UserID `json:"for,omitempty"`
	// Rings says that the agent waits for this card, so those who can answer it are to be notified.
	// Asker is the person for whom the agent works.
	Rings bool   `json:"rings,omitempty"`
	Asker UserID `json:"asker,omitempty"`
	// Offer is set if a click sends a message anew. Any other click goes to the card's conversation.
	Offer *Offer `json:"offer,omitempty"`
}

// Offer lets a person send an earlier message anew, with the same checks as a new one.
type Offer struct {
	Input InputKey `json:"input"`
	// Prompt, if set, is sent as plain text in place of the message's own words.
	// They differ for "/new DIR PROMPT", whose conversation exists by then.
	Prompt *string `json:"prompt,omitempty"`
	// Picks has the choices that send the message, and for /adopt the agent that each one picks.
	Picks map[Choice]Pick `json:"picks"`
	// Commands has the choices that send a command in the message's place, in the name of whoever clicks.
	Commands map[Choice]string `json:"commands,omitempty"`
}

// Shortcut is a button that does the same as writing a command.
type Shortcut struct {
	Label   Phrase
	Command Command
	// About, if set, is a line of its own above the button.
	About Phrase
	// Beside puts the button next to the one before it, which has such a line.
	Beside bool
}

// NewShortcutCard answers a message with buttons that stand for commands.
func NewShortcutCard(id CardID, input Input, reply Reply, shortcuts []Shortcut) Card {
	offer := &Offer{Input: input.Key, Commands: map[Choice]string{}}
	for i, shortcut := range shortcuts {
		button := Button{Label: shortcut.Label, Choice: Choice(strconv.Itoa(i))}
		offer.Commands[button.Choice] = shortcut.Command.String()
		switch {
		case shortcut.About.Say != "":
			reply.Blocks = append(slices.Clip(reply.Blocks), Block{Phrase: shortcut.About, Buttons: []Button{button}})
		case shortcut.Beside:
			line := &reply.Blocks[len(reply.Blocks)-1]
			line.Buttons = append(line.Buttons, button)
		default:
			reply.Buttons = append(slices.Clip(reply.Buttons), button)
		}
	}
	card := NewCard(id, input.Conversation, input.To, NeedUser, reply)
	card.Offer = offer
	return card
}

// OnlyChoice is the choice of a card that has one button.
const OnlyChoice Choice = "go"

// NewCard puts the card's id on every button of the reply.
func NewCard(id CardID, in ConversationID, to Target, need Need, reply Reply) Card {
	post := PostKey{Conversation: in, Topic: Topic(id), Kind: PostCard}
	return Card{ID: id, Post: post, To: to, Need: need, Reply: reply.forCard(id)}
}

// NewResendCard tells a sender that their message did not run, with a button to send it again.
func NewResendCard(id CardID, input Input, why Reply) Card {
	card := NewCard(id, input.Conversation, input.To, NeedUser, why.WithButton(SaySendAgain))
	card.For = input.From.User
	card.Offer = &Offer{Input: input.Key, Picks: map[Choice]Pick{OnlyChoice: input.Pick}}
	if input.Kind == InputPrompt {
		card.Offer.Prompt = &input.Text
	}
	return card
}

// Showing returns a card that stands in the same message as c, with this id and reply.
func (c Card) Showing(id CardID, reply Reply) Card {
	c.ID = id
	c.Reply = reply.forCard(id)
	return c
}

// Send is the post that shows the card.
func (c Card) Send() Post { return Send(c.Post, c.To, c.Reply) }

// Patch is the post that quietly replaces what the card shows. Each patch of a card needs a name of its own.
func (c Card) Patch(name PostKind, reply Reply) Post {
	key := c.Post
	key.Kind += "/" + name
	return Post{Key: key, Op: OpPatch, Of: c.Post.Kind, To: c.To, Reply: reply.forCard(c.ID)}
}

// Renewal is the patch that shows the card in place of an earlier one in the same message.
func (c Card) Renewal() Post { return c.Patch(PostKind(c.ID), c.Reply) }

// Close is the post that gives the card its last form.
func (c Card) Close(last Reply) Post { return c.Patch("spent", last) }

// ClosingKey is the key of the post that Close makes.
func (c Card) ClosingKey() PostKey { return c.Close(Reply{}).Key }

// ClosingLine returns the line that says how a card ended, if p gives one its last form. It is empty for any other post.
func (p Post) ClosingLine() Reply {
	patched := Card{Post: p.Original()}
	closesCard := p.Op == OpPatch && p.Key == patched.ClosingKey()
	blocks := p.Reply.Blocks
	startsWithPhrase := len(blocks) > 0 && blocks[0].Phrase.Say != ""
	if !closesCard || !startsWithPhrase {
		return Reply{}
	}
	return Reply{Blocks: []Block{{Phrase: blocks[0].Phrase}}, Machine: p.Reply.Machine, Agent: p.Reply.Agent}
}

// WithButton gives a reply its one button.
func (r Reply) WithButton(label Say) Reply {
	r.Buttons = []Button{{Label: label.With(), Choice: OnlyChoice}}
	return r
}

// forCard returns a copy of r whose buttons carry the card's id.
func (r Reply) forCard(id CardID) Reply {
	r.Buttons = buttonsFor(id, r.Buttons)
	r.Blocks = slices.Clone(r.Blocks)
	for i := range r.Blocks {
		r.Blocks[i].Buttons = buttonsFor(id, r.Blocks[i].Buttons)
	}
	return r
}

func buttonsFor(id CardID, buttons []Button) []Button {
	buttons = slices.Clone(buttons)
	for i := range buttons {
		buttons[i].Card = id
	}
	return buttons
}

// Button returns the button that has a choice, if r has one.
func (r Reply) Button(choice Choice) (Button, bool) {
	buttons := slices.Clone(r.Buttons)
	for _, block := range r.Blocks {
		buttons = append(buttons, block.Buttons...)
	}
	for _, button := range buttons {
		if button.Choice == choice {
			return button, true
		}
	}
	return Button{}, false
}

const buttonNamePrefix = "press_" // no field's name has an underscore

// Name is a button's name in a form. It repeats the button's card and choice,
// since Lark may leave the button's value out when the form is submitted.
func (b Button) Name() string { return buttonNamePrefix + string(b.Card) + "_" + string(b.Choice) }

// ParseButtonName undoes Button.Name.
func ParseButtonName(name string) (CardID, Choice) {
	card, choice, _ := strings.Cut(strings.TrimPrefix(name, buttonNamePrefix), "_")
	return CardID(card), Choice(choice)
}

// Closed returns r with nothing left to press, and with the reason for that at its top.
// A card that asked something folds all the rest behind its title.
func (r Reply) Closed(reason Phrase) Reply {
	blocks := slices.Clone(r.Blocks)
	for i := range blocks {
		blocks[i].Buttons = nil
	}
	closed := Reply{Blocks: []Block{{Phrase: reason}}, Machine: r.Machine, Agent: r.Agent}
	switch {
	case r.Tone == ToneAsk && len(blocks) == 0:
		return closed
	case r.Tone == ToneAsk:
		return closed.AddFolded(r.Title, blocks...)
	}
	closed.Title = r.Title
	closed.Blocks = append(closed.Blocks, blocks...)
	return closed
}

// Chosen says who pressed which of r's buttons.
func (r Reply) Chosen(click Click) Phrase {
	button, _ := r.Button(click.Choice)
	return SayChose.With(Arg{Person: click.By}, Arg{Phrase: button.Label})
}

// Field returns what was entered in one field of the form.
func (c Click) Field(name string) string {
	return strings.TrimSpace(strings.Join(c.Fields[name], " "))
}

// Completes reports whether the click comes with all the fields that the button requires.
func (c Click) Completes(button Button) bool {
	isFilled := func(name string) bool { return c.Field(name) != "" }
	for _, alternatives := range button.Requires {
		if !slices.ContainsFunc(alternatives, isFilled) {
			return false
		}
	}
	return true
}
