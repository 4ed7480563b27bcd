package claude

import (
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/agent/claude/terminal"
	"github.com/botmux/botmux/internal/chat"
)

const domainPrefix = "domain:"

// suggestedRules returns the rules that Claude suggests with a request. It returns none if they cover only
// this very request. A grant is safer for that, since a grant holds in one directory and a rule in all.
func suggestedRules(call hook.Call) []hook.Rule {
	var rules []hook.Rule
	for _, suggestion := range call.Suggestions {
		if suggestion.Type == hook.AddRules && suggestion.Behavior == hook.Allow {
			rules = append(rules, suggestion.Rules...)
		}
	}
	coversFamily := func(rule hook.Rule) bool {
		return strings.HasSuffix(rule.Content, "*") || strings.HasPrefix(rule.Content, domainPrefix)
	}
	if !slices.ContainsFunc(rules, coversFamily) {
		return nil
	}
	return rules
}

func describeRules(rules []hook.Rule) []agent.Rule {
	var described []agent.Rule
	for _, rule := range rules {
		shown := rule.String()
		switch {
		case rule.Tool == "Bash" && rule.Content != "":
			shown = rule.Content
		case rule.Tool == "WebFetch" && strings.HasPrefix(rule.Content, domainPrefix):
			shown = strings.TrimPrefix(rule.Content, domainPrefix)
		}
		described = append(described, agent.Rule{Text: rule.String(), Shown: agent.SpellOutHidden(shown)})
	}
	return described
}

// suggestsAcceptingEdits reports whether a request is an edit that would need no approval in chat.ModeEdits.
func suggestsAcceptingEdits(call hook.Call) bool {
	isThatMode := func(suggestion hook.Update) bool {
		return suggestion.Type == hook.SetMode && terminal.ModeNamed(suggestion.Mode) == chat.ModeEdits
	}
	return fileTools[call.Tool] != "" && slices.ContainsFunc(call.Suggestions, isThatMode)
}
