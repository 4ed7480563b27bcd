package claude

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/prompt"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/turnqueue"
)

const (
	// keyGap keeps two presses of Esc or Ctrl+C apart, since together they mean something else.
	keyGap = 1500 * time.Millisecond
	// enterCheckAfter is how long after an Enter the box is looked at, in case the key was lost.
	enterCheckAfter = time.Second
	// silentCommandAfter is how long Claude may rest before a command that printed nothing counts as done.
	silentCommandAfter = 2 * time.Second
	// maxCommandArgs is how many characters may follow a command. A longer paste would be taken for a prompt.
	maxCommandArgs = 250
)

// typist gets texts into Claude's input box. terminal.Next decides each move.
type typist struct {
	saved  *checkpoint
	reader *reader
	log    *zap.Logger

	// lastStep is the time of the last paste or Enter, and enters counts the presses since that paste.
	lastStep time.Time
	enters   int

	lastClear, lastEscape time.Time

	// obstacle is the last one that was reported, which has lasted from obstacleSince.
	obstacle      agent.Obstacle
	obstacleSince time.Time
}

// wording is the text to paste for an input.
func wording(input agent.Input) string {
	if input.Wording != "" {
		return input.Wording
	}
	if !input.IsCommand() {
		return prompt.Compose(turnqueue.NewTag(input.Tag), prompt.Input{
			Text:      input.Text,
			Owner:     input.MayNameFiles,
			Quoted:    input.Extras.Quoted,
			Forwarded: input.Extras.Forwarded,
			Files:     input.Extras.Files,
			Missing:   input.Extras.Missing,
		})
	}
	args := input.Command.Args
	if input.Command.Verb != chat.VerbCd { // whose argument is a directory that was checked
		oneLine := strings.Join(strings.Fields(prompt.Clean(args)), " ")
		args = prompt.Defuse(chat.Clip(oneLine, maxCommandArgs))
	}
	return strings.TrimSpace(fmt.Sprintf("/%s %s", input.Command.Verb, args)) + " "
}

// restingFor is how long Claude has been without a turn, and without anything typed.
func (t *typist) restingFor(now time.Time, status terminal.Status) time.Duration {
	if !status.State.AtRest() {
		return 0
	}
	return now.Sub(later(status.Changed, t.lastStep))
}

// observeRest reports whether Claude is at rest, or has yet to react to a key.
func (t *typist) observeRest(r *round) {
	atRest := r.status.State.AtRest()
	if atRest && !t.reader.failing {
		r.report.QuietSince = later(r.status.Changed, t.lastStep)
	}
	settled := t.lastEscape.Add(keyGap)
	isOnItsWay := func(input agent.Input) bool {
		return input.Progress == agent.Staged || input.Progress == agent.Submitted
	}
	if atRest && slices.ContainsFunc(t.reader.given, isOnItsWay) {
		settled = later(settled, t.lastStep.Add(keyGap))
	}
	r.report.Settling = r.now.Before(settled)
	r.wakeAt(settled)
}

// lastSubmitted returns the input that was typed last, if it has had its Enter and does not show in the transcript yet.
func (t *typist) lastSubmitted() *agent.Input {
	var last *agent.Input
	for i, input := range t.reader.given {
		if input.Progress != agent.GivenUp && (last == nil || input.GivenAt.After(last.GivenAt)) {
			last = &t.reader.given[i]
		}
	}
	if last == nil || last.Progress != agent.Submitted {
		return nil
	}
	return last
}

// observe reports the next step for the last submitted input, or else for next, which may be nil.
func (t *typist) observe(ctx context.Context, r *round, next *agent.Input) {
	delivery := t.findDelivery(ctx, r, next)
	// A Submit decides again from the same facts, so the obstacle that led to it is kept until then.
	if delivery.Obstacle != t.obstacle && delivery.Step != agent.StepSubmit {
		t.obstacle = delivery.Obstacle
		t.obstacleSince = r.now
	}
	if delivery.Obstacle != "" {
		r.poll(t.obstacleSince)
	}
	r.report.Delivery = &delivery
}

func (t *typist) findDelivery(ctx context.Context, r *round, next *agent.Input) agent.Delivery {
	if t.reader.hasEvent(agent.InputNotSubmitted) {
		return agent.Delivery{} // the query is out of date until the conversation has heard of that
	}
	if next != nil {
		if given := t.reader.input(next.Key); given != nil && given.Progress != agent.Staged {
			next = nil // this round's records have shown it further on
		}
	}
	if submitted := t.lastSubmitted(); submitted != nil {
		checkAt := t.lastStep.Add(enterCheckAfter)
		mayHaveLostEnter := r.status.State.AtRest() || r.status.State == terminal.Waiting
		if next == nil && (!mayHaveLostEnter || r.now.Before(checkAt)) {
			r.wakeAt(checkAt)
			return agent.Delivery{}
		}
		delivery, hasLeftBox := t.deliveryOf(ctx, r, *submitted)
		if !hasLeftBox {
			return delivery
		}
		if submitted.IsCommand() && t.restingFor(r.now, r.status) >= silentCommandAfter {
			t.reader.finishCommand(submitted.Key, "")
		}
		r.poll(t.lastStep)
	}
	if next == nil {
		return agent.Delivery{}
	}
	delivery, _ := t.deliveryOf(ctx, r, *next)
	return delivery
}

// deliveryOf looks at the screen to find what can be done for one input.
func (t *typist) deliveryOf(ctx context.Context, r *round, input agent.Input) (delivery agent.Delivery, hasLeftBox bool) {
	delivery = agent.Delivery{Input: input.Key}
	move, err := t.nextMove(ctx, input, r.status)
	if err != nil {
		t.log.Debug("the terminal cannot be used", zap.Error(err))
		delivery.Obstacle = agent.ObstacleUnreachable
		return delivery, false
	}
	switch move {
	case terminal.DoPaste:
		delivery.Step = agent.StepStage
		delivery.Wording = wording(input)
	case terminal.DoEnter:
		delivery.Step = agent.StepSubmit
	case terminal.DoClear:
		if r.now.Sub(t.lastClear) >= keyGap {
			delivery.Step = agent.StepPrepare
		}
		r.poll(t.lastClear)
	case terminal.HoldDialog:
		delivery.Obstacle = agent.ObstacleQuestion
	case terminal.HoldDraft:
		// After an early Esc the words in the box may be ours. That is known once the turn has ended.
		turn := t.reader.queue.Open()
		mayBeOurs := turn != nil && !turn.Replied && r.status.State.AtRest()
		if !mayBeOurs {
			delivery.Obstacle = agent.ObstacleDraft
		}
	case terminal.Wait:
		r.poll(t.lastStep)
	case terminal.Taken:
		return delivery, true
	}
	return delivery, false
}

var typingStages = map[agent.Progress]terminal.Stage{
	agent.NotGiven:  terminal.Unsent,
	agent.Staged:    terminal.Pasted,
	agent.Submitted: terminal.Entered,
}

// nextMove decides from the screen, and from the status that is read after it.
// observed is the status of the last round.
func (t *typist) nextMove(ctx context.Context, input agent.Input, observed terminal.Status) (terminal.Move, error) {
	pane := t.saved.Terminal
	if !pane.InForeground() {
		return terminal.Wait, terminal.ErrAway
	}
	screen, err := pane.Look(ctx)
	if err != nil {
		return terminal.Wait, err
	}
	status, _ := pane.Status() // with no pid file, the screen alone decides
	now := time.Now()
	attempt := terminal.Attempt{
		Text:     wording(input),
		Stage:    typingStages[input.Progress],
		Since:    now.Sub(t.lastStep),
		Rested:   t.restingFor(now, observed),
		Enters:   t.enters,
		Leftover: t.saved.Leftover,
	}
	if t.obstacle == agent.ObstacleQuestion {
		attempt.Held = now.Sub(t.obstacleSince)
	}
	return terminal.Next(attempt, screen, status.State), nil
}

func (t *typist) paste(ctx context.Context, input agent.Input) error {
	t.saved.Leftover = ""
	err := t.saved.Terminal.Paste(ctx, input.Wording)
	t.lastStep = time.Now()
	t.enters = 0
	return err
}

// submit looks once more before it presses Enter. The commit has taken time, and
// an Enter that reached a permission dialog would approve it.
func (t *typist) submit(ctx context.Context, input agent.Input, observed terminal.Status) error {
	move, err := t.nextMove(ctx, input, observed)
	if move != terminal.DoEnter {
		if input.Progress == agent.Staged {
			t.reader.emit(agent.Event{Kind: agent.InputNotSubmitted, Input: input.Key})
		}
		return err
	}
	err = t.saved.Terminal.Press(ctx, terminal.KeyEnter)
	t.lastStep = time.Now()
	t.enters++
	return err
}

func (t *typist) clearBox(ctx context.Context) error {
	t.lastClear = time.Now()
	return t.saved.Terminal.Press(ctx, terminal.KeyClear)
}

func (t *typist) escape(ctx context.Context) error {
	t.lastEscape = time.Now()
	return t.saved.Terminal.Press(ctx, terminal.KeyEscape)
}

func (t *typist) stashDraft(ctx context.Context) error {
	screen, err := t.saved.Terminal.Look(ctx)
	if err != nil || screen.Box == "" { // on an empty box, the same key would bring a stashed draft back
		return err
	}
	return t.saved.Terminal.Press(ctx, terminal.KeyStash)
}
