package conversation

import "github.com/botmux/botmux/internal/agent"

// Grant is a kind of request that a person has allowed for the rest of the conversation.
type Grant struct {
	Directory string
	Action    string
	// IsRule says that Action is a rule of the agent's, which the agent itself applies in every directory.
	IsRule bool
}

func grantOf(question agent.Question) Grant {
	return Grant{Directory: question.Grant.Directory, Action: question.Grant.Action}
}

// grantsFor lists what "always" allows on a question's card.
func grantsFor(question agent.Question) []Grant {
	var grants []Grant
	for _, rule := range question.Rules {
		grants = append(grants, Grant{Action: rule.Text, IsRule: true})
	}
	// The rules may cover only a part of a command, so the very same command is granted beside them.
	// A grant for a file or a tool is not, since it could allow more than the rules on the card.
	if len(grants) == 0 || question.Grant.Scope == agent.SameCommand {
		grants = append(grants, grantOf(question))
	}
	return grants
}

// grantedRules are those that a new process has to be given.
func (s State) grantedRules() []string {
	var rules []string
	for _, grant := range s.Grants {
		if grant.IsRule {
			rules = append(rules, grant.Action)
		}
	}
	return rules
}
