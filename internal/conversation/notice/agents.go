package notice

import "github.com/botmux/botmux/internal/chat"

// Agents names the conversation's agent, and offers the others that its machine has.
func Agents(others []chat.AgentName, machine string) Menu {
	if len(others) == 0 {
		return Menu{Reply: chat.Notice(chat.SayOnlyAgent, chat.Text(machine))}
	}
	menu := newMenu(chat.SayWhichAgent.With())
	menu.Reply = menu.Reply.Add(chat.SayFreshSession)
	return menu.WithAgents(others)
}

// WithAgents returns the menu with a button for each agent.
func (m Menu) WithAgents(names []chat.AgentName) Menu {
	for _, name := range names {
		m.add(chat.Shortcut{Label: chat.SayUseAgent.With(chat.Text(name.Title())), Command: chat.VerbAgent.With(string(name))})
	}
	return m
}

// Incompatible says what the agent lacks, in the words of its driver.
func Incompatible(cause string) chat.Reply {
	return chat.Notice(chat.SayIncompatible, chat.Text(chat.OneLine(cause, maxError)))
}
