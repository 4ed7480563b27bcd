package codex

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/agent/codex/appserver"
	"github.com/botmux/botmux/internal/agent/codex/rollout"
	"github.com/botmux/botmux/internal/chat"
)

// questionID stays the same when botmux connects anew. A request's own id would not do, since each server counts from 0.
func questionID(request appserver.Message) agent.QuestionID {
	within := cmp.Or(string(request.TurnID), string(request.ThreadID)) // an MCP server may ask outside a turn
	return agent.QuestionID(fmt.Sprintf("%s/%s/%s", within, request.ItemID, request.ID))
}

// describeRequest turns a request into a question. patch is what its item would change, and directory is where its thread works.
func describeRequest(request appserver.Message, patch []appserver.Change, directory string) agent.Question {
	var question agent.Question
	switch request.Method {
	case appserver.ApproveCommand:
		question = describeCommand(request, directory)
	case appserver.ApprovePatch:
		question = describePatch(request, patch, directory)
	case appserver.ApprovePermissions:
		question = permission(agent.UseTool, "request_permissions", details{}.json(request.Permissions).text(request.Reason))
	case appserver.AskUser:
		question = describeForm(request.Questions)
	default:
		question = describeMCPRequest(request)
	}
	question.ID = questionID(request)
	question.State = agent.Waiting
	question.Repeatable = true
	return question
}

func permission(action agent.Action, subject string, shown details) agent.Question {
	request := agent.Request{Action: action, Subject: agent.SpellOutHidden(subject)}
	return agent.Question{Kind: agent.Permission, Request: request, Details: shown}
}

// terminalOnlyQuestion is a request that can only be turned down from the chat.
func terminalOnlyQuestion(shown details) agent.Question {
	return agent.Question{Kind: agent.Dialog, Heading: chat.SayAskDialog, Details: shown}
}

// grantFor names an action by a hash of its parts, since a grant is stored and a command may hold a secret.
func grantFor(scope agent.GrantScope, directory string, action ...string) agent.Grant {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", action))
	return agent.Grant{Directory: directory, Action: fmt.Sprintf("%x", digest), Scope: scope}
}

func describeCommand(request appserver.Message, directory string) agent.Question {
	command, workdir := withoutShell(request.Command), cmp.Or(request.Cwd, directory)
	shown := details{}.code("bash", command).text(request.Reason)
	if workdir != directory {
		shown = shown.code("bash", "cd "+workdir)
	}
	shown = shown.json(request.NetworkApprovalContext).json(request.AdditionalPermissions)

	question := permission(agent.RunCommand, command, shown)
	// Input for a running command names that only by a number, so the same words could reach another program next time.
	mayBeGranted := command != "" && request.Kind.StartsCommand()
	if mayBeGranted {
		network, permissions := string(request.NetworkApprovalContext), string(request.AdditionalPermissions)
		question.Grant = grantFor(agent.SameCommand, workdir, request.Command, network, permissions)
	}
	return question
}

// inShell matches a script as Codex hands it to the system's shell: one plain word, or quoted with no quote or escape inside.
var inShell = regexp.MustCompile(`^(?:/usr)?/bin/(?:ba|z)?sh -l?c (?:([\w./-]+)|'([^']*)'|"([^"\\]*)")$`)

// withoutShell returns the script of a command line. Any line that takes more to read is left whole.
func withoutShell(command string) string {
	match := inShell.FindStringSubmatch(command)
	if match == nil {
		return command
	}
	return strings.Join(match[1:], "")
}

// describePatch offers no approval of a patch that it cannot show.
func describePatch(request appserver.Message, patch []appserver.Change, directory string) agent.Question {
	var shown details
	for _, change := range patch {
		diff := strings.TrimSuffix(rollout.AsDiff(change.Kind.Type, change.Diff), "\n")
		shown = shown.code("", headingOf(change)).code("diff", diff)
	}
	shown = shown.text(request.Reason)
	if request.GrantRoot != "" {
		shown = shown.code("", "grantRoot: "+request.GrantRoot)
	}
	if len(patch) == 0 {
		return terminalOnlyQuestion(shown.code("", string(request.Method)))
	}

	first := patch[0]
	action := agent.EditFile
	if first.Kind.Type == "add" {
		action = agent.WriteFile
	}
	question := permission(action, first.Path, shown)
	changesOneFile := len(patch) == 1 && headingOf(first) == first.Path && request.GrantRoot == ""
	if changesOneFile {
		question.Grant = grantFor(agent.SameFile, directory, string(action), first.Path)
	} else {
		question.Request = agent.Request{Action: agent.ChangeFiles, Subject: agent.SpellOutHidden(namesOf(patch, directory))}
	}
	return question
}

// namesOf lists the files of a patch. Those outside a directory keep their whole paths.
func namesOf(patch []appserver.Change, directory string) string {
	var names []string
	for _, change := range patch {
		names = append(names, strings.TrimPrefix(change.Path, directory+"/"))
	}
	return strings.Join(names, ", ")
}

// headingOf names a change's file, as the command that deletes or moves it if it does that.
func headingOf(change appserver.Change) string {
	switch {
	case change.Kind.Type == "delete":
		return "rm " + change.Path
	case change.Kind.MovePath != "":
		return "mv " + change.Path + " " + change.Kind.MovePath
	}
	return change.Path
}

// describeForm leaves a secret to the terminal, since the whole chat would read the answer.
func describeForm(asked []appserver.Question) agent.Question {
	var form []agent.FormItem
	var shown details
	for _, one := range asked {
		item := agent.FormItem{Text: one.Question}
		for _, option := range one.Options {
			item.Options = append(item.Options, agent.Option{Label: option.Label, Description: option.Description})
		}
		form = append(form, item)
		shown = shown.text(one.Question)
	}
	if slices.ContainsFunc(asked, func(one appserver.Question) bool { return one.IsSecret }) {
		return terminalOnlyQuestion(shown)
	}
	return agent.Question{Kind: agent.Form, Form: form}
}

// describeMCPRequest is for a request of an MCP server's. A form with no fields asks for yes or no, as before the call of a tool.
func describeMCPRequest(request appserver.Message) agent.Question {
	shown := details{}.text(request.Title).text(request.Description).text(request.Text).code("", request.URL)
	asksYesOrNo := request.Mode == "form" && len(request.RequestedSchema.Properties) == 0
	if !asksYesOrNo {
		return terminalOnlyQuestion(shown)
	}
	var call struct {
		Arguments json.RawMessage `json:"tool_params"`
	}
	_ = json.Unmarshal(request.Meta, &call) // the server's own question has none
	return permission(agent.UseTool, request.ServerName, shown.json(call.Arguments))
}

// details are the blocks of a question's card. Each method returns them with one more, unless that would be empty.
type details []chat.Block

func (d details) code(language, code string) details {
	if code == "" {
		return d
	}
	return append(d, chat.Block{Code: agent.SpellOutHidden(code), Language: language})
}

func (d details) text(text string) details {
	if text == "" {
		return d
	}
	return append(d, chat.Block{Phrase: chat.Verbatim(agent.SpellOutHidden(text))})
}

func (d details) json(value json.RawMessage) details {
	var indented bytes.Buffer
	err := json.Indent(&indented, value, "", "  ")
	if err != nil || indented.String() == "null" {
		return d
	}
	return d.code("json", indented.String())
}
