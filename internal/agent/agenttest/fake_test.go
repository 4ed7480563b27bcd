package agenttest

import (
	"testing"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

func TestTheFakePassesTheContract(t *testing.T) {
	Contract(t, func(*testing.T) Subject {
		now := time.Unix(1798200000, 0)
		clock := func() time.Time { return now }
		fake := NewFake(clock)
		return Subject{
			Agent: fake, Conversation: "c1", Directory: "/work", Now: clock,
			Pause: func() {
				now = now.Add(time.Second)
				fake.Play(func() {
					for _, p := range fake.Processes() {
						p.Advance()
						playModel(p)
					}
				})
			},
			Prompts: func() (prompts []string) {
				for _, p := range fake.Processes() {
					for _, input := range p.Ran {
						prompts = append(prompts, input.Text)
					}
				}
				return prompts
			},
			Kill: func(process agent.Process) { fake.Play(fake.process(process.ID).Exit) },
			StartAtDesk: func(prompt string) string {
				fake.Play(func() {
					p := fake.StartAtDesk("desk", "/work")
					p.TypeAtDesk(prompt)
					p.Answer("re: " + prompt)
				})
				return "desk"
			},
		}
	})
}

func playModel(p *Process) {
	if p.Turn() == nil || len(p.Questions()) > 0 {
		return
	}
	switch prompt := p.Ran[len(p.Ran)-1].Text; {
	case prompt == PromptThatHangs:
	case prompt == PromptThatAsks && len(p.Answers) == 0:
		grant := agent.Grant{Directory: p.Directory, Action: "touch x", Scope: agent.SameCommand}
		p.Ask(agent.Question{Kind: agent.Permission, Details: []chat.Block{{Code: "touch x"}}, Grant: grant})
	default:
		p.Answer("re: " + prompt)
	}
}
