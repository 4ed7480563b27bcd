//go:build linux

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/sandbox/larksim"
)

// breach is a way to break a promise.
type breach string

const (
	loss      breach = "once: lost"
	duplicate breach = "once: doubled"
	disorder  breach = "once: out of order"
	leak      breach = "ours only"
	altered   breach = "text stays text"
	blind     breach = "never blind"
	open      breach = "closed by default"
	silent    breach = "never silent"
	untrue    breach = "never silent: untrue"
)

const (
	// transit is how long after an agent's death its last request may reach the model.
	transit = 500 * time.Millisecond
	// flush is how long after the model's reply an agent may die without having written it.
	flush = 2 * time.Second
)

type violation struct {
	kind breach
	what string
}

func (v violation) Error() string { return string(v.kind) + ": " + v.what }

// mark is the start or the end of an answer.
type mark struct {
	answer int
	end    bool
}

var (
	marks      = regexp.MustCompile(answerMark + `(\d+)(start|end)`)
	wrapping   = regexp.MustCompile(`</?pasted_content id="\w+">`)
	tagged     = regexp.MustCompile(`(?s)^\[lark:[a-z0-9]{6}\] (.*)`)
	toolOutput = regexp.MustCompile(`(?m)^` + toolMark)
	controls   = strings.NewReplacer("\x1b", "", "\x03", "")
)

func marksIn(text string) []mark {
	var found []mark
	for _, m := range marks.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(m[1]) // digits, by the pattern
		found = append(found, mark{n, m[2] == "end"})
	}
	return found
}

// quotesScreen reports whether a post shows Claude's screen. A resumed Claude redraws its old answers there.
func quotesScreen(post larksim.Message) bool {
	return verdictOf(post) == chat.SayNoStart || says(post.Text, chat.SayScreenTitle)
}

// marks returns the posts that deliver each mark, a post as often as it does. A quoted screen delivers none.
func (e evidence) marks() map[mark][]larksim.Message {
	found := map[mark][]larksim.Message{}
	for _, post := range e.posts {
		if quotesScreen(post) {
			continue
		}
		for _, m := range marksIn(post.Text) {
			found[m] = append(found[m], post)
		}
	}
	return found
}

// checker holds the facts of a run against the promises, and collects what breaks one.
type checker struct {
	*facts
	// settledByTurn holds the messages whose turn has shown its answer.
	settledByTurn map[token]bool
	violations    []violation
}

// check holds a run to the six promises. If the run has not come to rest, what is still on its way counts as lost.
func check(e evidence) []violation {
	c := checker{facts: newFacts(e), settledByTurn: map[token]bool{}}
	c.checkPrompts()
	c.checkOrder()
	c.checkAnswers()
	c.checkScreens()
	c.checkOutcomes() // it needs what checkAnswers has put into settledByTurn
	c.checkSilences()
	c.checkAbsences()
	c.checkReasons()
	if e.isOfCodex {
		c.checkAgentName()
	}
	c.checkPosts()
	return c.violations
}

// checkPosts checks that no post shows the neighbour's text, or mentions anyone because the model did.
func (c *checker) checkPosts() {
	for _, post := range c.posts {
		c.require(!strings.Contains(post.Text, neighbourMark), leak, "%s shows the neighbour's text", post.ID)
		ringsOnPurpose := says(post.Text, chat.SayForYou) || c.everSays(post.ID, chat.SayPleaseAnswer)
		mentionsAll := slices.Contains(post.Notified, "all")
		c.require(len(post.Notified) == 0 || ringsOnPurpose && !mentionsAll, altered, "%s mentions %v", post.ID, post.Notified)
	}
}

func (c *checker) require(holds bool, kind breach, format string, args ...any) {
	if !holds {
		c.violations = append(c.violations, violation{kind, fmt.Sprintf(format, args...)})
	}
}

// checkPrompts checks that the model got each message at most once, alone, as it was written and in its own conversation.
func (c *checker) checkPrompts() {
	got := map[token]bool{}
	for _, x := range c.exchanges {
		ran := slices.ContainsFunc(x.results, toolOutput.MatchString)
		c.require(!ran, blind, "a command for %s ran, which no owner allowed", x.about)
		for _, prompt := range x.prompts {
			c.require(!strings.Contains(prompt, strangerMark), open, "the model got a stranger's message")
			t := tokenIn(prompt)
			if t == "" {
				c.require(strings.HasSuffix(prompt, neighbourMark), blind, "the model got %.100q, which nobody submitted", prompt)
				continue
			}
			c.require(!got[t], duplicate, "the model got %s twice", t)
			c.require(t.place() == x.about.place(), leak, "%s was typed into the agent of %s", t, x.about.place())
			got[t] = true
			typed, written := strings.TrimSpace(wrapping.ReplaceAllString(prompt, "")), controls.Replace(strings.TrimSpace(c.messages[t].text))
			m := tagged.FindStringSubmatch(typed)
			isIntact := m != nil && m[1] == written
			switch {
			case c.isOfCodex: // nothing is typed, so there is no tag, and no control byte is taken out
				isIntact = prompt == strings.TrimSpace(c.messages[t].text)
			case c.messages[t].atDesk:
				isIntact = typed == written
			}
			c.require(isIntact, altered, "%s reached the model as %.200q", t, prompt)
		}
	}
}

// checkAnswers checks that each answer is shown once and whole in its thread, as a reply to the last message of its turn if that has any.
func (c *checker) checkAnswers() {
	shown, serving := c.marks(), map[placeName][]said{}
	turns := map[placeName]string{}
	for i, x := range c.exchanges {
		about, known := c.messages[x.about]
		if x.errand != "" || x.about == "" || !known {
			continue
		}
		place := about.place
		startsTurn := len(x.results) == 0
		if c.isOfCodex {
			startsTurn = x.turn != turns[place]
			turns[place] = x.turn
		}
		if startsTurn {
			serving[place] = nil
		}
		for _, prompt := range x.prompts {
			if m := c.messages[tokenIn(prompt)]; !m.atDesk && !c.isReasonOfDenial(m, x) && !c.isLeftOver(m, x) {
				serving[place] = append(serving[place], m)
			}
		}
		if x.answer == 0 {
			continue
		}
		turn := serving[place]
		starts, ends := shown[mark{x.answer, false}], shown[mark{x.answer, true}]
		neverRecorded := c.died(place, x.at.Add(-transit), c.writtenBy(x)) || c.wasCutAtDesk(x, c.exchanges[i+1:])
		unwritten := len(starts)+len(ends) == 0 && neverRecorded
		c.require(unwritten || len(starts) > 0 && len(ends) > 0, loss, "answer %d, to %s, is not shown whole", x.answer, x.about)
		c.require(len(starts) <= 1 && len(ends) <= 1, duplicate, "answer %d, to %s, is shown twice", x.answer, x.about)
		for _, post := range slices.Concat(starts, ends) {
			repliesToLast := len(turn) == 0 || post.ReplyTo == turn[len(turn)-1].id
			here := threadOf(post) == about.thread && repliesToLast
			c.require(here, leak, "answer %d, to %s (%s), is shown under %q", x.answer, x.about, about.id, post.ReplyTo)
			c.require(len(post.Buttons) == 0, altered, "answer %d has buttons", x.answer)
		}
		for _, m := range turn {
			c.settledByTurn[m.token] = len(starts) > 0
		}
	}
}

// checkScreens checks that a quoted screen shows only answers of the conversation in which it is posted.
func (c *checker) checkScreens() {
	for _, post := range slices.Concat(c.posts, c.versions) { // a screen card changes
		if !quotesScreen(post) {
			continue
		}
		for _, m := range marksIn(post.Text) {
			givenIn := c.exchanges[m.answer-1].about.place()
			c.require(givenIn == c.placeOf(post), leak, "the screen in %s shows answer %d, of %s", post.ID, m.answer, givenIn)
		}
	}
}

// repliesToCommands are the outcomes that each command may have.
var repliesToCommands = map[string][]chat.Say{
	clearCommand: {chat.SayCleared},
	stopCommand:  {chat.SayStopping, chat.SayStoppingTasks, chat.SayNothingRuns},
}

// checkOutcomes checks that each message ends in one outcome that its sender sees.
// Only the death of its agent, a /stop, a person's hands in its box, or an event that came late excuses an unhappy one.
func (c *checker) checkOutcomes() {
	verdicts := map[chat.MessageID][]larksim.Message{}
	for _, post := range c.posts {
		if verdictOf(post) != "" {
			verdicts[post.ReplyTo] = append(verdicts[post.ReplyTo], post)
		}
	}
	for _, m := range c.said {
		if m.atDesk {
			continue
		}
		n := len(verdicts[m.id])
		if c.settledByTurn[m.token] {
			n++
		}
		if _, isOnCard := c.denialBy(m); isOnCard {
			n++
		}
		c.require(n > 0, loss, "%s (%s in %s) has no outcome", m.token, m.id, m.place)
		c.require(n < 2, duplicate, "%s (%s in %s) has %d outcomes", m.token, m.id, m.place, n)
		for _, post := range verdicts[m.id] {
			v := verdictOf(post)
			excused := (v == chat.SayLost || v == chat.SayNoStart) && c.died(m.place, c.lastAlive(m).Add(-transit), post.Arrived)
			wasAskedFor := slices.Contains(repliesToCommands[m.text], v) || v == chat.SayInterrupted && c.wasToBeStopped(m, post.Arrived)
			wasMeddledWith := v == chat.SayMislaid && slices.ContainsFunc(c.when(m.place, colliding), span{m.at, post.Arrived}.overlaps)
			cameLate := v == chat.SayOvertaken && c.wasOvertaken(m, post)
			c.require(excused || wasAskedFor || wasMeddledWith || cameLate || c.isTrueOfCodex(m, post), loss, "%s (%s in %s) ended as %q for no reason", m.token, m.id, m.place, v)
		}
	}
}
