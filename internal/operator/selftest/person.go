package selftest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/front/render"
	"github.com/botmux/botmux/internal/operator/control"
	"github.com/botmux/botmux/internal/sandbox/larksim"
	"github.com/botmux/botmux/internal/sandbox/rig"
)

const pollInterval = 20 * time.Millisecond

// person talks to the rig's bot in one thread, and judges what comes back.
type person struct {
	rig     *rig.Rig
	model   *script
	agent   chat.AgentName
	version agent.Version

	thread chat.MessageID
	// earlierPosts is how many posts the bot had made before the person's last message.
	earlierPosts int
}

func (p *person) start(ctx context.Context) (string, error) {
	if err := p.rig.Start(ctx); err != nil {
		return "", err
	}
	p.thread = p.say("/new")
	isOpen := func() bool { return p.conversation(ctx).ID != "" }
	if err := p.await(ctx, "/new opened no conversation", isOpen); err != nil {
		return "", err
	}
	if err := control.Client(p.rig.StateDir).Wake(ctx, p.conversation(ctx).ID); err != nil {
		return "", err
	}
	isIdle := func() bool { return p.conversation(ctx).State == chat.Idle }
	if err := p.await(ctx, p.agent.Title()+" did not get ready", isIdle); err != nil {
		return "", err
	}
	return p.agent.Title() + " is ready", nil
}

// conversation is the daemon's only one. It is zero until that is open.
func (p *person) conversation(ctx context.Context) control.Conversation {
	status, _ := control.Client(p.rig.StateDir).Status(ctx) // a daemon that does not answer lists nothing
	if len(status.Conversations) == 0 {
		return control.Conversation{}
	}
	return status.Conversations[0]
}

func (p *person) sendShort(ctx context.Context) (string, error) {
	p.say(shortPrompt)
	return "sent, and its answer posted", p.awaitPost(ctx, "the message was not answered", shortAnswer)
}

func (p *person) sendTall(ctx context.Context) (string, error) {
	p.say(tallPrompt)
	lines := strings.Count(tallPrompt, "\n") + 1
	return fmt.Sprintf("all %d lines arrived", lines), p.awaitPost(ctx, "the message did not reach the model whole", tallAnswer)
}

func (p *person) approveCommand(ctx context.Context) (string, error) {
	card, err := p.ask(ctx, commandRequest)
	if err != nil {
		return "", err
	}
	return "a command waited for its card, and then ran", p.allow(ctx, commandRequest, card)
}

// ask sends the prompt of a request, and returns the card that asks about it.
func (p *person) ask(ctx context.Context, r request) (chat.MessageID, error) {
	p.say(r.prompt)
	isCard := func(post larksim.Message) bool {
		hasButton := slices.ContainsFunc(post.Buttons, func(b larksim.Button) bool { return b.Label == p.inWords(chat.SayAllow) })
		return hasButton && strings.Contains(post.Text, r.shown)
	}
	hasCard := func() bool { return p.findPost(isCard).ID != "" }
	if err := p.await(ctx, fmt.Sprintf("no card showed the %s, and asked about it", r.kind), hasCard); err != nil {
		return "", err
	}
	return p.findPost(isCard).ID, nil
}

// allow clicks on the card of a request, and sees that this, and only this, lets it through.
func (p *person) allow(ctx context.Context, r request, card chat.MessageID) error {
	if p.hasFile(r.file) {
		return fmt.Errorf("the %s ran before it was allowed", r.kind)
	}
	toast, err := p.rig.Sim.Press(ctx, rig.Owner, card, p.inWords(chat.SayAllow), nil)
	if err != nil {
		return fmt.Errorf("the click on the card was not answered: %w", err)
	}
	if toast.Refused {
		return fmt.Errorf("the click on the card was refused: %s", toast.Text)
	}
	if err := p.awaitPost(ctx, p.agent.Title()+" did not go on after the click", approvalAnswer); err != nil {
		return err
	}
	if !p.hasFile(r.file) {
		return fmt.Errorf("the %s was allowed, and did not run", r.kind)
	}
	return nil
}

func (p *person) hasFile(name string) bool {
	_, err := os.Stat(filepath.Join(p.rig.Workdir, name))
	return err == nil
}

func (p *person) stop(ctx context.Context) (string, error) {
	p.say(endlessPrompt)
	isWorking := func() bool { return p.model.isThinking.Load() && p.conversation(ctx).State == chat.Working }
	if err := p.await(ctx, "the turn that was to be stopped was not seen to start", isWorking); err != nil {
		return "", err
	}
	p.say("/stop")
	hasStopped := func() bool { return !p.model.isThinking.Load() }
	if err := p.await(ctx, "/stop did not interrupt "+p.agent.Title(), hasStopped); err != nil {
		return "", err
	}
	return "/stop interrupted a turn", p.awaitPost(ctx, "the thread was not told that the turn had ended", p.inWords(chat.SayInterrupted))
}

func (p *person) clear(ctx context.Context) (string, error) {
	p.say("/clear")
	if err := p.awaitPost(ctx, "/clear was not carried out", p.inWords(chat.SayCleared)); err != nil {
		return "", err
	}
	p.say(memoryPrompt)
	return "/clear began a new session, and botmux followed", p.awaitPost(ctx, "no answer came from a new session", emptyAnswer)
}

// inWords is a sentence as the rig's daemon writes it.
func (p *person) inWords(say chat.Say) string {
	return render.New("en", time.UTC).About(p.agent).Phrase(say.With())
}

func (p *person) say(text string) chat.MessageID {
	p.earlierPosts = len(p.rig.Sim.Posts())
	return p.rig.Sim.Say(larksim.Say{From: rig.Owner, Thread: p.thread, Text: text})
}

// findPost returns the first matching post since the person's last message, or a zero one.
func (p *person) findPost(matches func(larksim.Message) bool) larksim.Message {
	for _, post := range p.rig.Sim.PostsAfter(p.earlierPosts) {
		if matches(post) {
			return post
		}
	}
	return larksim.Message{}
}

func (p *person) awaitPost(ctx context.Context, failure, text string) error {
	hasText := func(post larksim.Message) bool { return strings.Contains(post.Text, text) }
	return p.await(ctx, failure, func() bool { return p.findPost(hasText).ID != "" })
}

// await waits until a condition holds. failure says what it means if it never does.
func (p *person) await(ctx context.Context, failure string, holds func() bool) error {
	began := time.Now()
	for !holds() {
		select {
		case <-time.After(pollInterval):
		case <-p.rig.Exited():
			return fmt.Errorf("%s, since the test's daemon has ended:\n%s", failure, p.rig.Log())
		case <-ctx.Done():
			return fmt.Errorf("%s (waited %.0f s)", failure, time.Since(began).Seconds())
		}
	}
	return nil
}
