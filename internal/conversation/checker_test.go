package conversation_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

// promise is one of those in the README.
type promise string

const (
	once            promise = "once"
	oursOnly        promise = "ours only"
	textStaysText   promise = "text stays text"
	neverBlind      promise = "never blind"
	closedByDefault promise = "closed by default"
	neverSilent     promise = "never silent"
)

type breach struct {
	promise promise
	what    string
}

func (b *breach) Error() string { return fmt.Sprintf("%s: %s", b.promise, b.what) }

// checker holds a history to the promises. It goes by what people did, what the
// agent got and what the front was told.
type checker struct {
	world *world
	// breach is the first one.
	breach *breach

	messages                  []chat.Input
	recalled, staged, mislaid map[chat.InputKey]bool
	questions                 map[agent.QuestionID]agent.Question
	// clicks has the choices that were made on the cards of each question, by the question's label.
	clicks  map[string][]chat.Choice
	answers []answer
	// views has what the terminal showed when each card was made, and keysClicked the clicks that no Press has used.
	views       map[chat.CardID]agent.ViewID
	keysClicked []agent.Press
	// lastPromptWritten is when the prompt was written that was staged last.
	lastPromptWritten time.Time
	// tookInput says that the process took input at the last commit.
	tookInput bool
	// silences has what the thread is owed, and since when.
	silences map[silence]time.Time

	promptsRun, approvals, presses int
	waitsExplained                 map[chat.Say]int
	// reasonKeys are the keys of the posts that have given a reason to wait.
	reasonKeys []chat.PostKey
}

// answer is the end of a turn that the conversation has to post.
type answer struct {
	text   string
	inputs []chat.InputKey
}

func newChecker(w *world) *checker {
	return &checker{
		world:          w,
		mislaid:        map[chat.InputKey]bool{},
		views:          map[chat.CardID]agent.ViewID{},
		waitsExplained: map[chat.Say]int{},
		staged:         map[chat.InputKey]bool{},
		recalled:       map[chat.InputKey]bool{},
		questions:      map[agent.QuestionID]agent.Question{},
		clicks:         map[string][]chat.Choice{},
	}
}

func (c *checker) fail(broken promise, format string, args ...any) {
	if c.breach == nil {
		c.breach = &breach{broken, fmt.Sprintf(format, args...)}
	}
}

func (c *checker) noteMessage(input chat.Input) {
	c.messages = append(c.messages, input)
}

func (c *checker) noteClick(card chat.Card, choice chat.Choice) {
	label := labelOf(card.Reply.Blocks)
	c.clicks[label] = append(c.clicks[label], choice)
	c.keysClicked = append(c.keysClicked, agent.Press{View: c.views[card.ID], Key: agent.Key(choice)})
}

func (c *checker) noteAnswer(p *agenttest.Process, text string) {
	// A conversation that has let go of its process, or has not followed it, does not hear it.
	record := c.world.disk.record
	isHeard := record.Process.Phase != conversation.Closed && record.Process.Phase != conversation.Closing
	if isHeard && p.Session == record.Session {
		c.answers = append(c.answers, answer{text: text, inputs: p.Turn().Inputs})
	}
}

func labelOf(blocks []chat.Block) string {
	if len(blocks) == 0 {
		return ""
	}
	return blocks[0].Code
}

func (c *checker) message(key chat.InputKey) (chat.Input, bool) {
	i := slices.IndexFunc(c.messages, func(m chat.Input) bool { return m.Key == key })
	if i < 0 {
		return chat.Input{}, false
	}
	return c.messages[i], true
}

// checkEffect checks an effect just before it is performed. report is what the step has seen.
func (c *checker) checkEffect(effect agent.Effect, report agent.Report) {
	switch effect := effect.(type) {
	case agent.Stage:
		c.checkStage(effect.Input, report)
	case agent.Submit:
		if report.Delivery == nil || report.Delivery.Step != agent.StepSubmit || report.Delivery.Input != effect.Input.Key {
			c.fail(neverBlind, "%s is submitted, though the agent said %+v", effect.Input.Key, report.Delivery)
		}
	case agent.Answer:
		c.checkAnswer(effect)
	case agent.Press:
		c.checkPress(effect)
	case agent.SetMode:
		c.checkMode(effect.Mode, report)
	}
}

// checkMode wants an owner's command behind each switch to a looser mode, and no dialog that its key could answer.
func (c *checker) checkMode(mode chat.Mode, report agent.Report) {
	asksForIt := func(m chat.Input) bool {
		return m.From.Owner && m.Command == chat.VerbMode.With(string(mode)) && c.world.front.outcomes[m.Key] == ""
	}
	if mode.MayLoosen(report.Mode) && !slices.ContainsFunc(c.messages, asksForIt) {
		c.fail(closedByDefault, "the mode goes from %s to %s, and no owner has asked for that", report.Mode, mode)
	}
	if report.Turn != nil {
		c.fail(neverBlind, "the mode is switched in the midst of a turn")
	}
}

// checkPress wants a click of its own behind each key, on a card that showed that very view.
func (c *checker) checkPress(press agent.Press) {
	i := slices.Index(c.keysClicked, agent.Press{View: press.View, Key: press.Key})
	if i < 0 {
		c.fail(neverBlind, "%s is pressed on %s, and nobody who saw that has clicked it", press.Key, press.View)
		return
	}
	c.keysClicked = slices.Delete(c.keysClicked, i, i+1)
	c.presses++
}

// checkScreenCard wants only the terminal's own keys to be offered, and only to those who may approve.
func (c *checker) checkScreenCard(card chat.Card) {
	if c.isInAnothersSession() {
		c.fail(oursOnly, "the screen is shown while it has another conversation's session")
	}
	terminal := c.world.process().Terminal()
	c.views[card.ID] = terminal.View
	if card.Need == chat.NeedUser {
		c.fail(closedByDefault, "any user may press keys")
	}
	for _, button := range card.Reply.Buttons {
		if button.Label.Say != chat.SayRefresh && !slices.Contains(terminal.Keys, agent.Key(button.Choice)) {
			c.fail(neverBlind, "the key %s is offered, and the terminal takes %s", button.Choice, terminal.Keys)
		}
	}
}

func (c *checker) checkStage(input agent.Input, report agent.Report) {
	if report.Delivery == nil || report.Delivery.Step != agent.StepStage || report.Delivery.Input != input.Key {
		c.fail(neverBlind, "%s is staged, though the agent said %+v", input.Key, report.Delivery)
	}
	if c.mislaid[input.Key] {
		c.fail(once, "%s is staged again, though a person may have submitted it", input.Key)
	}
	sent, isMessage := c.message(input.Key)
	if !isMessage {
		return // it is a click on Continue
	}
	if sent.Kind == chat.InputPrompt {
		if sent.Created.Before(c.lastPromptWritten) {
			c.fail(once, "%s is staged after a prompt that was written later", input.Key)
		}
		c.lastPromptWritten = sent.Created
	}
	record := c.world.disk.record
	if input.IsCommand() && input.Command.Verb != sent.Command.Verb {
		c.fail(textStaysText, "%s %q is given as the command %s", input.Key, sent.Text, input.Command.Verb)
	}
	given := input.Text
	if input.Skill != "" {
		given = "/" + input.Skill + " " + input.Text
	}
	if sent.Kind == chat.InputPrompt && given != sent.Text {
		c.fail(textStaysText, "%s %q is given as %q", input.Key, sent.Text, given)
	}
	if input.Skill == "deploy" && !sent.From.Owner {
		c.fail(closedByDefault, "%s of a user runs a skill that the model may not", input.Key)
	}
	if !sent.From.Owner && (record.Adopted || input.MayNameFiles) {
		c.fail(closedByDefault, "%s of a user is given with an owner's rights", input.Key)
	}
}

func (c *checker) checkCommit(change conversation.Change) {
	c.checkStaged(change.Inputs)
	c.checkSleep()
	for _, post := range change.Update.Posts {
		c.checkReason(post)
	}
	for _, card := range change.Update.Cards {
		if card.Reply.Title.Say == chat.SayScreenTitle {
			c.checkScreenCard(card)
		}
	}
}

// checkSleep wants no agent to be put to sleep with a shell running.
func (c *checker) checkSleep() {
	isShell := func(t agent.Task) bool { return t.Kind == agent.Shell }
	fallsAsleep := c.tookInput && c.world.disk.record.Process.Phase == conversation.FallingAsleep
	if fallsAsleep && slices.ContainsFunc(c.liveProcess().Tasks(), isShell) {
		c.fail(neverSilent, "background work is ended without a word")
	}
	c.tookInput = c.takesInput()
}

// checkStaged wants a prompt to be first staged only for an agent that works within the roots.
func (c *checker) checkStaged(changed []conversation.Input) {
	for _, input := range changed {
		if input.Stage != conversation.Staging || c.staged[input.Key()] {
			continue
		}
		c.staged[input.Key()] = true
		directory := c.world.process().Directory
		if project := c.world.disk.record.Worktree.Project; project != "" && isBelow(project, directory) && input.Content.Kind == chat.InputPrompt {
			c.fail(oursOnly, "%s is given to an agent in the checkout that all share", input.Key())
		}
		isOutside := c.world.machine.check("", directory).Problem == conversation.DirectoryOutside
		if isOutside && !c.world.disk.record.Adopted && input.Content.Kind == chat.InputPrompt {
			c.fail(closedByDefault, "%s is given to an agent in %s", input.Key(), directory)
		}
	}
}

// checkAnswer wants a person's click behind each answer, or a grant that a person made, or the configuration.
func (c *checker) checkAnswer(given agent.Answer) {
	question := c.questions[given.Question]
	clicks := c.clicks[labelOf(question.Details)]
	if given.Verdict != agent.Allow {
		isItsWords := func(m chat.Input) bool { return m.Text == given.Reason && c.world.front.outcomes[m.Key] == chat.OnCard }
		if len(clicks) == 0 && !slices.ContainsFunc(c.messages, isItsWords) {
			c.fail(neverBlind, "%s is answered with %s, and nobody has clicked", question.ID, given.Verdict)
		}
		return
	}
	c.approvals++
	if question.Kind == agent.FolderTrust {
		if directory := c.world.process().Directory; c.world.machine.check("", directory).Problem != "" {
			c.fail(closedByDefault, "the folder %s is trusted", directory)
		}
		return
	}
	if !slices.Contains(clicks, "allow") && !c.wasGranted(question.Grant) {
		c.fail(neverBlind, "%s in %s is allowed, and the clicks on it are %q", question.ID, question.Grant.Directory, clicks)
	}
}

func (c *checker) wasGranted(grant agent.Grant) bool {
	for _, question := range c.questions {
		if question.Grant == grant && slices.Contains(c.clicks[labelOf(question.Details)], "always") {
			return true
		}
	}
	return false
}

func (c *checker) hasReply(key chat.InputKey) bool {
	return slices.ContainsFunc(c.world.front.posts, func(p chat.Post) bool { return p.To.ReplyTo == chat.MessageID(key) })
}

func (c *checker) allSettled() bool {
	return !slices.ContainsFunc(c.messages, func(m chat.Input) bool { return c.world.front.outcomes[m.Key] == "" })
}

// checkHistory checks a history that has come to rest, and returns its first breach.
func (c *checker) checkHistory() error {
	c.checkRuns()
	c.checkOutcomes()
	c.checkPosts()
	if staged := c.liveProcess().Staged(); staged != nil && c.takesInput() && c.world.front.outcomes[staged.Key] == chat.Recalled {
		c.fail(once, "%s was recalled, and is left in the box", staged.Key)
	}
	if c.breach == nil {
		return nil
	}
	return c.breach
}

func (c *checker) checkRuns() {
	hasRun := map[chat.InputKey]bool{}
	for _, p := range c.world.fake.Processes() {
		for _, input := range p.Ran {
			if hasRun[input.Key] {
				c.fail(once, "%s has run twice", input.Key)
			}
			hasRun[input.Key] = true
			c.promptsRun++
		}
	}
	for key := range hasRun {
		switch outcome := c.world.front.outcomes[key]; outcome {
		case chat.Refused, chat.TooOld, chat.Overtaken, chat.Recalled, chat.Returned, chat.OnCard:
			c.fail(once, "%s has run, and ended as %s", key, outcome)
		default:
		}
	}
}

func (c *checker) checkOutcomes() {
	for _, m := range c.messages {
		switch outcome := c.world.front.outcomes[m.Key]; outcome {
		case "":
			c.fail(once, "%s has no outcome", m.Key)
		case chat.Returned, chat.Recalled: // the front routes the one anew, and the other is gone
		case chat.OnCard: // the card shows it
		case chat.Answered, chat.Interrupted, chat.Failed, chat.RateLimited: // a turn replies to the last of its messages
		default:
			if !c.hasReply(m.Key) {
				c.fail(once, "%s ended as %s, and its sender cannot see that", m.Key, outcome)
			}
		}
	}
}

func (c *checker) checkPosts() {
	shown := map[string][]chat.Post{}
	for _, post := range c.world.front.posts {
		for _, block := range post.Reply.Blocks {
			if block.Markdown == theirText {
				c.fail(oursOnly, "another conversation's answer is posted")
			}
			shown[block.Markdown] = append(shown[block.Markdown], post)
		}
	}
	for _, a := range c.answers {
		posts := shown[a.text]
		if len(posts) != 1 {
			c.fail(once, "the answer %s to %s is posted %d times", a.text, a.inputs, len(posts))
			continue
		}
		for _, key := range a.inputs {
			if _, isMessage := c.message(key); isMessage && c.world.front.outcomes[key] != chat.Answered {
				c.fail(once, "%s is answered by %s, and ended as %s", key, a.text, c.world.front.outcomes[key])
			}
		}
	}
}
