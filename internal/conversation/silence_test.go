package conversation_test

import (
	"slices"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

// This file holds a history to the promise never to be silent. What is true is
// read from the agent and the machine, and never from the conversation's own reasons.

// longestSilence is how long a thread may be left without the true reason for a wait, or without a way on.
const longestSilence = 15 * time.Second

// oddObstacle is one that the conversation has no words for.
const oddObstacle agent.Obstacle = "odd"

// silence is one thing that the thread is owed.
type silence struct {
	subject, lacks string
	// stage and turn tell that a message has moved, which begins a new silence.
	stage conversation.Stage
	turn  agent.TurnID
}

// buttonsNeeded has the reasons whose way on is a card, with one of its buttons.
var buttonsNeeded = map[chat.Say][]chat.Say{
	chat.SayHeldDraft:      {chat.SayStash},
	chat.SayHeldLimit:      {chat.SaySendNow},
	chat.SayHeldResume:     {chat.SaySendNow},
	chat.SayHeldDialog:     {chat.SayDeny, chat.SayEscape},
	chat.SayHeldTerminal:   {chat.SayRefresh},
	chat.SayHeldUnreadable: {chat.SayRefresh},
	chat.SayHeldTooSmall:   {chat.SayRefresh},
	chat.SayHeldUnknown:    {chat.SayRefresh},
}

// reasonOf returns the reason for a wait that a post gives, or "".
func reasonOf(post chat.Post) chat.Say {
	if post.Op != chat.OpSend || len(post.Reply.Blocks) == 0 {
		return ""
	}
	if say := post.Reply.Blocks[0].Phrase.Say; strings.HasPrefix(string(say), "held_") {
		return say
	}
	return ""
}

// liveProcess is the conversation's process, or an idle one if it has none.
func (c *checker) liveProcess() *agenttest.Process {
	if p := c.world.process(); p != nil && p.IsAlive() {
		return p
	}
	return &agenttest.Process{}
}

func (c *checker) hasInputAt(stages ...conversation.Stage) bool {
	return slices.ContainsFunc(c.world.disk.inputs, func(i conversation.Input) bool { return slices.Contains(stages, i.Stage) })
}

func hasSubagent(p *agenttest.Process) bool {
	return slices.ContainsFunc(p.Tasks(), func(t agent.Task) bool { return t.Kind == agent.Subagent })
}

func (c *checker) isInAnothersSession() bool {
	session := c.liveProcess().Session
	return session != c.world.disk.record.Session && c.world.machine.sessions[session].Holder != ""
}

func (c *checker) takesInput() bool {
	phase := c.world.disk.record.Process.Phase
	return phase == conversation.Ready || phase == conversation.InUse
}

// isTrue reports whether a reason to wait holds now.
func (c *checker) isTrue(reason chat.Say) bool {
	w, p := c.world, c.liveProcess()
	phase, limit := w.disk.record.Process.Phase, w.disk.record.Limit
	switch reason {
	case chat.SayHeldSlot:
		return w.machine.isFull && phase == conversation.Waking
	case chat.SayHeldStart:
		return !c.takesInput() && phase != conversation.Waking
	case chat.SayHeldWorktree:
		return w.machine.isSlow && w.disk.record.Worktree.Path != ""
	case chat.SayHeldErrand:
		return w.machine.isSlow
	case chat.SayHeldClosing:
		return phase == conversation.Closing
	case chat.SayHeldFetch:
		return c.hasInputAt(conversation.Fetching)
	case chat.SayHeldMoving:
		return c.hasInputAt(conversation.Stored, conversation.Staging, conversation.Submitting, conversation.Accepted)
	case chat.SayHeldLimit:
		return w.now.Before(limit.Limit.ResetsAt)
	case chat.SayHeldResume:
		return limit.Resumes && !w.now.Before(limit.Limit.ResetsAt)
	case chat.SayHeldBusy, chat.SayHeldCommand:
		return p.Turn() != nil
	case chat.SayHeldTasks:
		return hasSubagent(p)
	case chat.SayHeldClash:
		return w.machine.sessions[p.Session].Holder != ""
	case chat.SayHeldDraft:
		return p.Draft
	case chat.SayHeldDialog:
		return len(p.Questions()) > 0
	case chat.SayHeldTerminal:
		return p.IsWaiting()
	case chat.SayHeldAway:
		return p.Stalled
	case chat.SayHeldUnreadable:
		return p.Obstacle == agent.ObstacleUnreadable
	case chat.SayHeldTooSmall:
		return p.Obstacle == agent.ObstacleTooSmall
	case chat.SayHeldSetting:
		return p.Obstacle == agent.ObstacleSetting
	case chat.SayHeldNotShown:
		return c.hasInputAt(conversation.Submitting, conversation.Accepted, conversation.Running)
	case chat.SayHeldSettling:
		return p.Deaf
	case chat.SayHeldUnknown:
		hasLostItsTurn := c.hasInputAt(conversation.Running) && p.Turn() == nil
		return p.Mute || p.Deaf || p.Obstacle == oddObstacle || hasLostItsTurn
	default:
		return false
	}
}

// checkReason wants each reason to be true when it is given and to reach the thread,
// and a recall to be advised only where it works.
func (c *checker) checkReason(post chat.Post) {
	reason := reasonOf(post)
	if reason == "" {
		return
	}
	c.waitsExplained[reason]++
	if !c.isTrue(reason) {
		c.fail(neverSilent, "%s is told %s, which is not true", post.To.ReplyTo, reason)
	}
	if slices.Contains(c.reasonKeys, post.Key) {
		c.fail(neverSilent, "%s is told %s under a key that was used before, so the front drops it", post.To.ReplyTo, reason)
	}
	c.reasonKeys = append(c.reasonKeys, post.Key)
	advisesRecall := slices.ContainsFunc(post.Reply.Blocks, func(b chat.Block) bool { return b.Phrase.Say == chat.SayWayRecall })
	if advisesRecall && !c.hasInputAt(conversation.Stored, conversation.Fetching, conversation.Staging) {
		c.fail(neverSilent, "%s is advised a recall that cannot work", post.To.ReplyTo)
	}
}

func (c *checker) hasOpenButton(labels ...chat.Say) bool {
	front := &c.world.front
	return slices.ContainsFunc(front.open, func(id chat.CardID) bool {
		return slices.ContainsFunc(front.cards[id].Reply.Buttons, func(b chat.Button) bool { return slices.Contains(labels, b.Label.Say) })
	})
}

// noteSilences finds what the thread is owed now. The caller does so whenever anything may have changed.
func (c *checker) noteSilences() {
	before := c.silences
	c.silences = nil
	owe := func(owed silence) {
		if c.silences == nil {
			c.silences = map[silence]time.Time{}
		}
		since, isOld := before[owed]
		if !isOld {
			since = c.world.now
		}
		c.silences[owed] = since
	}
	isAwaited := false
	for _, input := range c.world.disk.inputs {
		if input.Stage != conversation.Settled {
			isAwaited = isAwaited || input.Content.Kind == chat.InputPrompt
			c.findSilenceOf(input, owe)
		}
	}
	p := c.liveProcess()
	hasOurTurn := p.Turn() != nil && p.Session == c.world.disk.record.Session
	isAwaited = isAwaited || hasOurTurn || hasSubagent(p)
	mayGoOn := c.takesInput() || c.world.disk.record.Process.Phase == conversation.Starting
	// What the agent asks in another's session may not be shown. The thread is owed that reason instead.
	if isAwaited && mayGoOn && !c.isInAnothersSession() {
		c.findSilenceOfAgent(p, owe)
	}
}

func (c *checker) findSilenceOf(input conversation.Input, owe func(silence)) {
	p := c.liveProcess()
	owed := silence{subject: string(input.Key()), lacks: "true reason to wait"}
	if input.Stage != conversation.Stored && input.Stage != conversation.Fetching {
		owed.stage = input.Stage
	}
	hasShown := input.Stage == conversation.Accepted || input.Stage == conversation.Running
	if hasShown && p.Turn() != nil {
		owed.turn = p.Turn().ID
	}
	isBeingStopped := p.Deaf && slices.ContainsFunc(c.world.disk.arrivals(), func(i conversation.Input) bool { return i.Content.Kind == chat.InputClick })
	if hasShown && (p.IsWaiting() || owed.turn != "" && c.hasOpenButton(chat.SayStop) || isBeingStopped) {
		return
	}

	for _, post := range slices.Backward(c.world.front.posts[c.world.postsBefore[input.Key()]:]) {
		reason := reasonOf(post)
		isAboutAnothersStop := reason == chat.SayHeldSettling && post.Key.Topic != chat.Topic(input.Key())
		isToItsSender := reason != "" && post.To.ReplyTo == input.Content.To.ReplyTo && !isAboutAnothersStop
		if isToItsSender && !c.isTrue(reason) {
			break // it has overruled whatever the sender was told before
		}
		if reason == "" || !c.isTrue(reason) {
			continue
		}
		buttons, needsCard := buttonsNeeded[reason]
		if !needsCard || c.hasOpenButton(buttons...) {
			return
		}
		owed.lacks = "way on"
	}
	owe(owed)
}

func (c *checker) findSilenceOfAgent(p *agenttest.Process, owe func(silence)) {
	front := &c.world.front
	if p.Menu() != "" && len(p.Questions()) == 0 && !c.hasOpenButton(chat.SayRefresh) {
		owe(silence{subject: p.Menu(), lacks: "screen card"})
	}
	for _, question := range p.Questions() {
		isItsCard := func(id chat.CardID) bool { return labelOf(front.cards[id].Reply.Blocks) == labelOf(question.Details) }
		isOnScreenCard := question.Kind != agent.Permission && c.hasOpenButton(chat.SayRefresh)
		if !slices.ContainsFunc(front.open, isItsCard) && !isOnScreenCard {
			owe(silence{subject: string(question.ID), lacks: "card"})
		}
	}
}

// checkSilences is for when time has passed. A daemon that has crashed gets its time anew.
func (c *checker) checkSilences() {
	for owed, since := range c.silences {
		if c.world.now.Sub(since) > longestSilence && c.world.now.Sub(c.world.crashedAt) > longestSilence {
			c.fail(neverSilent, "%s has had no %s from %s to %s", owed.subject, owed.lacks, since.Format(time.TimeOnly), c.world.now.Format(time.TimeOnly))
		}
	}
}
