package conversation_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/agenttest"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation"
)

var rewrite = flag.Bool("rewrite", false, "replace the expected output of each script with what it gives now")

const (
	separator = "----\n"
	// quietly is a line that hides the output of its block.
	quietly = "quietly\n"
)

// TestScripts runs each file of testdata. testdata/README.md explains them.
func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there is no script")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := newScript()
			blocks := strings.Split(strings.TrimSpace(string(text)), "\n\n")
			for i, block := range blocks {
				commands, want, _ := strings.Cut(block+"\n", separator)
				got, err := s.runAll(commands)
				if err != nil {
					t.Fatalf("%s: %v", commands, err)
				}
				if got != want && !*rewrite {
					t.Fatalf("after\n%s%sit gives\n%s\nand should give\n%s", commands, separator, got, want)
				}
				if got != "" {
					commands += separator + got
				}
				blocks[i] = strings.TrimSpace(commands)
			}
			if *rewrite {
				if err := os.WriteFile(path, []byte(strings.Join(blocks, "\n\n")+"\n"), 0o600); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

// script plays commands in a world, and writes down what the conversation does.
type script struct {
	*world
	trace *trace
	// isSlow keeps the agent from doing anything that it is not told to.
	isSlow bool
	// crashBefore is "commit", or the name of an effect. The next of those does not happen.
	crashBefore string
	// setAside are the inputs that the agent has lost, or that were pulled back at its terminal.
	setAside []agent.Input
	// messages are what people have said, for a card to send anew.
	messages map[chat.InputKey]chat.Input
	// codexAtDesk is the one that a person has started last.
	codexAtDesk *agenttest.Process
	// inGroup has the messages from now on come from a group.
	inGroup bool
}

func newScript() *script {
	s := &script{world: newWorld(), messages: map[chat.InputKey]chat.Input{}}
	s.crashes = func(before string) bool {
		if before != s.crashBefore {
			return false
		}
		s.crashBefore = ""
		return true
	}
	s.trace = newTrace(s.world)
	return s
}

func (s *script) runAll(commands string) (string, error) {
	s.trace.output.Reset()
	for line := range strings.Lines(commands) {
		if strings.HasPrefix(line, "#") || line == quietly {
			continue
		}
		if err := s.command(line); err != nil {
			return "", err
		}
	}
	if s.state != nil || len(s.disk.inputs) > 0 {
		if err := s.settle(); err != nil {
			return "", err
		}
	}
	if strings.Contains(commands, quietly) {
		return "", nil
	}
	return s.trace.output.String(), nil
}

// settle runs the loop and the agent until neither has anything to do now.
func (s *script) settle() error {
	if s.isSlow {
		return s.run()
	}
	return s.runBoth()
}

var caller = chat.Principal{User: chat.CallerID("ci"), Unattended: true}

func (s *script) command(line string) error {
	verb, rest := chat.CutWord(line)
	first, text := chat.CutWord(rest)
	key := chat.InputKey(first)
	switch verb {
	case "owner":
		s.say(message(key, owner, text))
	case "user":
		s.say(message(key, user, text))
	case "caller":
		s.say(message(key, caller, text))
	case "caller-for":
		project, words := chat.CutWord(text)
		input := message(key, caller, words)
		input.OnlyIn = []string{project}
		s.say(input)
	case "barred":
		s.say(message(key, chat.Principal{User: "eve", Barred: true}, text))
	case "barred-click":
		s.clicker = chat.Principal{User: "eve", Barred: true}
		defer func() { s.clicker = chat.Principal{} }()
		return s.clickLabel(rest)
	case "hours-ago", "minutes-ago":
		input := message(key, owner, text)
		input.Created = s.now.Add(-map[string]time.Duration{"hours-ago": 2 * time.Hour, "minutes-ago": 2 * time.Minute}[verb])
		s.say(input)
	case "pushed-late", "found-late":
		delay, words := chat.CutWord(text)
		age, err := time.ParseDuration(delay)
		if err != nil {
			return err
		}
		input := message(key, owner, words)
		input.Created = s.now.Add(-age)
		input.Missed = verb == "found-late"
		s.say(input)
	case "clock-ahead":
		ahead, err := time.ParseDuration(first)
		s.clockAhead = ahead
		return err
	case "with-file":
		input := message(key, owner, text)
		input.HasExtras = true
		s.say(input)
	case "fetched":
		s.receive(chat.Input{Key: key + "/extras", Kind: chat.InputExtras, About: key, Extras: chat.Extras{Files: strings.Fields(text)}})
	case "recall":
		s.receive(chat.Input{Key: key + "/recall", Kind: chat.InputRecall, About: key})
	case "recall-at-once": // by a clock that is behind Lark's
		s.receive(chat.Input{Key: key + "/recall", Kind: chat.InputRecall, About: key, Created: s.now.Add(-time.Minute)})
		s.say(message(key, owner, text))
	case "pick":
		input := message(key, owner, "/adopt")
		input.Pick = chat.Pick(text)
		s.say(input)
	case "click":
		return s.clickLabel(rest)
	case "in-group", "in-private":
		s.inGroup = verb == "in-group"
	case "another-thread":
		s.crash()
		s.disk = disk{record: conversation.New(conversationID).Record}
		s.trace.shown = conversation.Record{}
	case "desk-codex":
		return s.deskCodexCommand(first, text)
	case "attach":
		s.wakeRequested = true
	case "wait":
		d, err := time.ParseDuration(rest)
		if err != nil {
			return err
		}
		return errors.Join(s.settle(), s.wait(d, s.settle))
	case "restart":
		s.crash()
	case "crash-before":
		s.crashBefore = rest
	case "run-until-crash":
		for s.crashBefore != "" {
			s.pass()
		}
	case "run-until-staged":
		for s.process().Staged() == nil {
			s.pass()
		}
	case "agent":
		return s.agentCommand(first, text)
	case "machine":
		return s.machineCommand(first, text)
	default:
		return fmt.Errorf("there is no command %q", verb)
	}
	return nil
}

func (s *script) say(input chat.Input) {
	input.To.Direct = !s.inGroup
	s.messages[input.Key] = input
	s.receive(input)
}

// clickLabel presses a button of the newest card that has it, as in "Deny | reason=not today".
func (s *script) clickLabel(args string) error {
	label, field, _ := strings.Cut(args, " | ")
	name, value, _ := strings.Cut(field, "=")
	for _, id := range slices.Backward(s.front.open) {
		card := s.front.cards[id]
		for _, button := range buttonsOf(card.Reply) {
			switch {
			case english.Phrase(button.Label) != label:
				continue
			case card.Offer == nil:
				s.click(card, button.Choice, map[string][]string{name: {value}})
			case card.Offer.Commands != nil:
				s.front.close(id)
				s.say(message(chat.InputKey(id), owner, card.Offer.Commands[button.Choice]))
			default: // the front sends the message anew, under a key of its own
				s.front.close(id)
				again := s.messages[card.Offer.Input]
				again.Key += "-again"
				again.Created = s.now
				s.say(again)
			}
			return nil
		}
	}
	return fmt.Errorf("no open card has the button %q", label)
}

func (s *script) agentCommand(verb, text string) error {
	p := s.process()
	switch verb {
	case "starts-at-desk":
		s.fake.StartAtDesk(text, "/home/me")
	case "is-slow", "is-quick":
		s.isSlow = verb == "is-slow"
	case "answers":
		p.Answer(text)
	case "works":
		p.Work(text)
	case "says":
		p.Say(text)
	case "sends-message":
		p.SendMessage(text)
	case "counts-tokens":
		tokens, err := strconv.Atoi(text)
		p.Turn().Usage.Tokens = tokens
		return err
	case "is-rewound-at-desk":
		p.RewindAtDesk()
	case "lacks":
		p.ProveIncompatible(text)
	case "writes-line":
		p.WriteLine(text)
	case "switches-to":
		p.Mode = chat.Mode(text)
	case "strands-in":
		p.StrandsIn = chat.Mode(text)
	case "lacks-mode":
		p.LacksMode = chat.Mode(text)
	case "has-plan":
		p.Ask(agent.Question{Kind: agent.Plan, Repeatable: true, OffersEdits: true, AllowTakesWords: true, Details: []chat.Block{{Markdown: text}}})
	case "suggests-rule":
		question := permission(p.Directory, text)
		question.Rules = []agent.Rule{{Text: "Bash(" + text + " *)", Shown: text + " *"}}
		p.Ask(question)
	case "fails":
		p.Fail(text)
	case "hits-limit", "hits-limit-and-will-resume":
		d, err := time.ParseDuration(text)
		p.HitLimit(agent.Limit{Kind: agent.LimitSession, ResetsAt: startOfTime.Add(d)}, "You have hit your limit", verb != "hits-limit")
		return err
	case "is-throttled":
		p.Throttle(text)
	case "hits-other-limit":
		reset, words := chat.CutWord(text)
		d, err := time.ParseDuration(reset)
		p.HitLimit(agent.Limit{Kind: agent.LimitOther, ResetsAt: startOfTime.Add(d)}, words, false)
		return err
	case "starts-subagent":
		p.StartTask(agent.Task{Kind: agent.Subagent, Name: text})
	case "starts-shell":
		p.StartTask(agent.Task{Kind: agent.Shell, Name: text})
	case "sets-timer", "sets-wake-up":
		delay, prompt := chat.CutWord(text)
		d, err := time.ParseDuration(delay)
		isLasting := verb == "sets-timer"
		p.SetTimer(agent.Timer{Prompt: prompt, Due: s.now.Add(d), Repeats: isLasting, Returns: isLasting})
		return err
	case "ends-timer":
		p.EndTimer()
	case "finishes-task":
		p.FinishTask()
	case "has-subagent-ask":
		asker, command := chat.CutWord(text)
		question := permission(p.Directory, command)
		question.Asker = asker
		question.Repeatable = false
		p.Ask(question)
	case "asks-for-words":
		p.Ask(agent.Question{Kind: agent.Dialog, Options: []agent.Option{{Label: "Yes"}, {Number: 1, Label: text, TakesWords: true}}})
	case "shows-bare-dialog":
		p.Ask(agent.Question{Kind: agent.Dialog, Details: []chat.Block{{Code: text}}})
	case "shows-menu", "closes-menu":
		p.ShowMenu(text)
	case "withholds-enter":
		p.Withheld = agent.Withheld(text)
	case "has-obstacle", "has-no-obstacle":
		p.Obstacle = agent.Obstacle(text)
	case "is-mute", "speaks":
		p.Mute = verb == "is-mute"
	case "is-deaf", "hears":
		p.Deaf = verb == "is-deaf"
	case "mislays-input":
		p.MislayStaged()
	case "loses-history":
		p.LoseHistory()
	case "resumes":
		p.ResumeByItself()
	case "asks-to-run":
		question := permission(p.Directory, text)
		if turn := p.Turn(); turn != nil {
			question.Lead = turn.Work.Words.Text
		}
		p.Ask(question)
	case "asks-to-choose":
		p.Ask(agent.Question{Kind: agent.Form, Repeatable: true, Form: []agent.FormItem{{Text: text, Options: []agent.Option{{Label: "Red"}, {Label: "Blue"}}}}})
	case "shows-dialog":
		p.Ask(dialog(agent.Dialog, text))
	case "asks-for-trust":
		p.Ask(dialog(agent.FolderTrust, "Trust this folder?"))
	case "is-answered-at-desk":
		p.AnswerAtDesk()
	case "is-prompted-at-desk":
		p.TypeAtDesk(text)
	case "has-draft", "has-no-draft":
		p.Draft = verb == "has-draft"
	case "stalls", "responds":
		p.Stalled = verb == "stalls"
	case "is-watched", "is-unwatched":
		p.Watched = verb == "is-watched"
	case "loses-input":
		s.setAside = p.LoseTaken()
	case "has-input-pulled-back":
		s.setAside = p.Withdraw()
	case "gets-input-after-all":
		p.SubmitAtDesk(s.setAside)
	case "enters-directory":
		p.Directory = text
	case "moves-to":
		p.MoveTo(agent.SessionID(text))
	case "exits":
		p.Exit()
	default:
		return fmt.Errorf("the agent has no command %q", verb)
	}
	return nil
}

func (s *script) deskCodexCommand(verb, text string) error {
	switch verb {
	case "starts":
		s.codexAtDesk = s.fakes[chat.Codex].StartAtDesk(text, "/work/prod")
		s.codexAtDesk.TypeAtDesk("at the desk")
		s.codexAtDesk.Answer("Done at the desk.")
	case "is-hindered":
		s.codexAtDesk.Hindrance = agent.ApprovalsOutOfReach
	case "quits":
		s.codexAtDesk.Exit()
	default:
		return fmt.Errorf("the Codex at the desk has no command %q", verb)
	}
	return nil
}

func (s *script) machineCommand(verb, text string) error {
	m := &s.machine
	word, rest := chat.CutWord(text)
	session := agent.SessionID(word)
	switch verb {
	case "installs":
		s.install(chat.AgentName(text))
	case "uninstalls":
		delete(m.settings.Agents, chat.AgentName(text))
	case "prefers":
		m.settings.DefaultAgent = chat.AgentName(text)
	case "has-project": // as in "web /work/prod codex"
		dir, name := chat.CutWord(rest)
		m.settings.Projects = append(m.settings.Projects, conversation.Project{Name: word, Dir: dir, Agent: chat.AgentName(name)})
	case "has-directory":
		m.directories = append(m.directories, text)
	case "loses-directory":
		m.directories = slices.DeleteFunc(m.directories, func(dir string) bool { return dir == text })
	case "loses-its-roots":
		m.settings.Roots = nil
	case "has-projects":
		m.addProjects()
	case "has-second-name-for-site":
		m.settings.Projects = append(m.settings.Projects, conversation.Project{Name: text, Dir: "/code/site"})
	case "binds-chat-to":
		m.chatsProject = text
	case "has-another-conversation-at":
		m.sharedCheckout = text
	case "has-trouble", "has-no-trouble":
		m.trouble = chat.Trouble(text)
	case "is-slow", "is-quick":
		m.isSlow = verb == "is-slow"
	case "shows-progress":
		m.settings.Progress = conversation.ProgressStyle(text)
	case "reboots":
		s.crash()
		s.process().ShutDown()
	case "is-full", "has-room":
		m.isFull = verb == "is-full"
	case "has-timers-elsewhere":
		kept, err := strconv.Atoi(text)
		m.keptByTimers = kept
		return err
	case "needs-the-slot", "needs-no-slot":
		m.needsSlot = verb == "needs-the-slot"
	case "has-another-conversation-in":
		m.sessions[session] = conversation.SessionUse{Holder: "c2"}
	case "has-it-talk-in":
		s.fake.WriteAsAnother(session, rest, "re: "+rest)
	case "has-it-leave":
		m.sessions[session] = conversation.SessionUse{LeftAt: s.now}
	default:
		return fmt.Errorf("the machine has no command %q", verb)
	}
	return nil
}
