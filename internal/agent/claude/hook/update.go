package hook

import "strings"

// Update is a change to Claude's permissions: one that Claude suggests, or one that a decision makes.
type Update struct {
	Type        UpdateType `json:"type"`
	Rules       []Rule     `json:"rules,omitempty"`
	Behavior    Behavior   `json:"behavior,omitempty"`
	Mode        string     `json:"mode,omitempty"`
	Destination string     `json:"destination"`
}

// UpdateType says what an update changes.
type UpdateType string

// The types of update that botmux makes.
const (
	AddRules UpdateType = "addRules"
	SetMode  UpdateType = "setMode"
)

// inSession keeps an update out of every file. Claude suggests the checkout's settings, which others share.
const inSession = "session"

// AllowInSession has this one Claude allow what the rules cover.
func AllowInSession(rules []Rule) Update {
	return Update{Type: AddRules, Rules: rules, Behavior: Allow, Destination: inSession}
}

// SwitchMode has this one Claude go on in another mode.
func SwitchMode(name string) Update { return Update{Type: SetMode, Mode: name, Destination: inSession} }

// Rule covers some calls of a tool, or all of them if it has no content.
type Rule struct {
	Tool    string `json:"toolName"`
	Content string `json:"ruleContent,omitempty"`
}

var ruleEscaper = strings.NewReplacer(`\`, `\\`, `(`, `\(`, `)`, `\)`)

// String is the rule as Claude's settings have it.
func (r Rule) String() string {
	if r.Content == "" {
		return r.Tool
	}
	return r.Tool + "(" + ruleEscaper.Replace(r.Content) + ")"
}
