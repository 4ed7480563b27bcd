package agenttest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// position is the fake's checkpoint. Like a real one, it stays at the start of an open turn.
type position struct {
	session agent.SessionID
	offset  int
	process agent.ProcessID // empty while there is none
}

func (p position) encode() agent.Checkpoint {
	return agent.Checkpoint(string(p.session) + "," + strconv.Itoa(p.offset) + "," + string(p.process))
}

func (p *position) decode(checkpoint agent.Checkpoint) (err error) {
	parts := strings.Split(string(checkpoint), ",")
	if len(parts) != 3 {
		return fmt.Errorf("%q is no checkpoint", checkpoint)
	}
	p.session = agent.SessionID(parts[0])
	p.process = agent.ProcessID(parts[2])
	p.offset, err = strconv.Atoi(parts[1])
	return err
}

// driver is the fake's agent.Driver.
type driver struct {
	fake *Fake
	id   chat.ConversationID
	at   position
	// read is how many of the session's records have been reported, and inTurn says that they end within a turn.
	read   int
	inTurn bool
	// letGo says that an adopted process has had its Stop.
	letGo       bool
	submittedAt time.Time
	// unreported are events that are in no session.
	unreported []agent.Event
}

func (d *driver) Observe(_ context.Context, _ time.Time, query agent.Query) agent.Report {
	d.fake.mu.Lock()
	defer d.fake.mu.Unlock()
	report := agent.Report{Events: d.unreported}
	d.unreported = nil
	if p := d.fake.process(d.at.process); p != nil {
		d.readSession(&report)
		d.observeProcess(p, query, &report)
	}
	report.Session = d.at.session
	report.Checkpoint = d.at.encode()
	return report
}

func (d *driver) readSession(report *agent.Report) {
	records := d.fake.sessions[d.at.session]
	for ; d.read < len(records); d.read++ {
		r := records[d.read]
		if r.startsTurn {
			d.inTurn = true
			d.at.offset = d.read
			continue
		}
		report.Events = append(report.Events, r.event)
		if r.event.Kind == agent.TurnEnded {
			d.inTurn = false
		}
		if !d.inTurn {
			d.at.offset = d.read + 1
		}
	}
}

func (d *driver) observeProcess(p *Process, query agent.Query, report *agent.Report) {
	report.Process = agent.Process{State: p.state, ID: p.ID, Directory: p.Directory}
	report.Timers = p.timers
	if d.letGo || !p.IsAlive() {
		report.Process.State = agent.Exited
		report.Process.ShutDown = p.wasShutDown
		report.Process.LeftWork = p.leftWork
		return
	}
	report.Activity = p.activity()
	report.Mode = p.Mode
	report.Tasks = p.tasks
	hasJustTaken := len(p.taken) > 0 && p.turn == nil && d.submittedAt.Equal(d.fake.now())
	report.Settling = p.Deaf || hasJustTaken
	if report.Activity.AtRest() && !p.Deaf {
		report.QuietSince = p.quietFrom
	}
	if p.Session != d.at.session {
		report.MovedTo = p.Session
	} else if p.turn != nil {
		turn := *p.turn
		report.Turn = &turn
	}
	report.Questions = p.questions
	report.Unwatched = query.Watchers && !p.Watched
	if query.Terminal {
		report.Terminal = p.Terminal()
	}
	if p.state == agent.Running && len(report.Events) == 0 {
		report.Delivery = deliveryFor(p, query, report.MovedTo != "")
	} else if len(report.Events) > 0 {
		report.Wake = d.fake.now() // the query is out of date
	}
}

func deliveryFor(p *Process, query agent.Query, hasMoved bool) *agent.Delivery {
	// A Submit that was committed and never performed has left its input staged.
	isUnsubmitted := func(input agent.Input) bool {
		return input.Progress == agent.Submitted && p.staged != nil && p.staged.Key == input.Key
	}
	input := query.Next
	if i := slices.IndexFunc(query.Given, isUnsubmitted); i >= 0 {
		input = &query.Given[i]
	}
	isStillGiven := func(input agent.Input) bool { return input.Key == p.staged.Key }
	hasLeftover := p.staged != nil && !slices.ContainsFunc(query.Given, isStillGiven)
	switch {
	case hasMoved, p.Mute, p.Deaf:
		return &agent.Delivery{}
	case input == nil && hasLeftover && p.obstacle() == "":
		return &agent.Delivery{Step: agent.StepPrepare}
	case input == nil:
		return &agent.Delivery{}
	}
	delivery := &agent.Delivery{Input: input.Key, Obstacle: p.obstacle()}
	switch {
	case delivery.Obstacle == agent.ObstacleSetting:
		delivery.Setting = Setting
	case delivery.Obstacle != "":
	case p.staged == nil:
		delivery.Step = agent.StepStage
		delivery.Wording = input.Tag + " " + input.Text + string(input.Command.Verb)
	case p.staged.Key == input.Key:
		delivery.Step = agent.StepSubmit
	default:
		delivery.Step = agent.StepPrepare
	}
	return delivery
}

func (d *driver) Do(_ context.Context, effect agent.Effect) error {
	d.fake.mu.Lock()
	defer d.fake.mu.Unlock()
	switch effect := effect.(type) {
	case agent.Launch:
		d.launch(effect)
		return nil
	case agent.Release:
		d.fake.discard(d.id)
		d.at.process = ""
		d.moveToEnd()
		return nil
	}
	p := d.fake.process(d.at.process)
	if p == nil {
		return fmt.Errorf("there is no process for %T", effect)
	}
	d.doToProcess(p, effect)
	return nil
}

func (d *driver) moveToEnd() {
	d.read = len(d.fake.sessions[d.at.session])
	d.at.offset = d.read
	d.inTurn = false
}

func (d *driver) launch(launch agent.Launch) {
	p := d.fake.launched[d.id]
	if p == nil || !p.IsAlive() {
		p = d.fake.start(d.at.session, launch.Directory)
		p.Model = launch.Model
		p.timers = d.fake.timers[p.Session]
		p.Mode = cmp.Or(launch.Mode, p.Mode)
		d.fake.launched[d.id] = p
	}
	d.at.process = p.ID
	d.moveToEnd()
}

func (d *driver) doToProcess(p *Process, effect agent.Effect) {
	switch effect := effect.(type) {
	case agent.Stop:
		d.letGo = p.address != ""
		p.stopAsked = !d.letGo
		if p.stopAsked && effect.Force {
			p.Exit()
		}
	case agent.Prepare:
		p.staged = nil
	case agent.Stage:
		p.staged = &effect.Input
		p.quietFrom = d.fake.now()
	case agent.Submit:
		d.submittedAt = d.fake.now()
		d.submit(p, effect.Input)
	case agent.SetDraftAside:
		p.Draft = false
	case agent.Interrupt:
		p.Interrupt()
	case agent.StopTasks:
		for len(p.tasks) > 0 {
			p.endOldestTask()
		}
	case agent.SetMode:
		d.setMode(p, effect.Mode)
	case agent.Press:
		p.press(effect)
	case agent.Answer:
		if i := slices.IndexFunc(p.questions, func(q agent.Question) bool { return q.ID == effect.Question }); i >= 0 {
			p.questions = slices.Delete(slices.Clone(p.questions), i, i+1)
			p.Answers = append(p.Answers, effect)
			if effect.AcceptEdits {
				p.Mode = chat.ModeEdits
			}
		}
	case agent.Follow:
		d.follow(p, effect)
	}
}

func (d *driver) setMode(p *Process, mode chat.Mode) {
	if mode == p.LacksMode || p.StrandsIn != "" || p.Stalled || p.IsWaiting() {
		p.Mode = cmp.Or(p.StrandsIn, p.Mode)
		d.unreported = append(d.unreported, agent.Event{Kind: agent.ModeNotSet})
		return
	}
	p.Mode = mode
}

func (d *driver) submit(p *Process, input agent.Input) {
	if p.obstacle() == "" && p.staged != nil && p.staged.Key == input.Key {
		p.taken = append(slices.Clip(p.taken), *p.staged)
		p.staged = nil
		p.quietFrom = d.fake.now()
	} else if input.Progress == agent.Staged {
		d.unreported = append(d.unreported, agent.Event{Kind: agent.InputNotSubmitted, Input: input.Key})
	}
}

// follow skips what the session held when the process came to it, and what another conversation wrote later.
func (d *driver) follow(p *Process, follow agent.Follow) {
	if p.Session != follow.Session {
		return
	}
	records := d.fake.sessions[follow.Session]
	skipped := 0
	for skipped < len(records) && (records[skipped].at.Before(p.movedAt) || !records[skipped].at.After(follow.TheirsUntil)) {
		skipped++
	}
	d.at = position{session: follow.Session, offset: skipped, process: p.ID}
	d.read = skipped
	d.inTurn = false
}

func (d *driver) Close() {
	d.fake.mu.Lock()
	defer d.fake.mu.Unlock()
	delete(d.fake.wakeups, d.id)
}
