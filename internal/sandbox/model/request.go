package model

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"
)

// Request is what a script needs to know of one call.
type Request struct {
	// Done is closed when the agent gives up on the call.
	Done <-chan struct{}
	// Prompts are the inputs since the model last spoke, without what the agent adds in the user's name.
	Prompts []string
	// PromptIDs has Codex's id for each of the Prompts, and Turn its id for the turn. Claude Code gives none.
	// By them a prompt that was submitted again differs from one that never got a reply.
	PromptIDs []string
	Turn      string
	// History is every earlier prompt of the session.
	History []string
	// Results are what tools returned since the model last spoke.
	Results []string
	// Failed says that one of them is an error or a refusal.
	Failed bool
	// Step counts the model's messages since the newest prompt.
	Step int
	// Images counts the pictures since the model last spoke.
	Images int
	Model  string
	// Subagent is the task name of the subagent of Codex's that calls. It is empty for the parent, and for Claude Code.
	Subagent string
	// Everything is all the text of the request, system prompt and reminders too.
	Everything string
}

// Prompt is the newest prompt, which the model is working on.
func (r Request) Prompt() string {
	for _, prompts := range [][]string{r.Prompts, r.History} {
		if len(prompts) > 0 {
			return prompts[len(prompts)-1]
		}
	}
	return ""
}

// request is the body of a call to the Messages API.
type request struct {
	Model    string     `json:"model"`
	Stream   bool       `json:"stream"`
	Tools    []struct{} `json:"tools"`
	System   content    `json:"system"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

type block struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"`
	IsError bool    `json:"is_error"`
	// Encrypted is what one of Codex's agents tells another. A script's is plain text.
	Encrypted string `json:"encrypted_content"`
}

// content is written either as a list of blocks or as a bare string.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

// flatten returns all the text of the blocks and counts their images, nested blocks included.
func (c content) flatten() (text string, images int) {
	for _, b := range c {
		innerText, innerImages := b.Content.flatten()
		text += b.Text + b.Encrypted + innerText
		images += innerImages
		if b.Type == "image" || b.Type == "input_image" {
			images++
		}
	}
	return text, images
}

var (
	reminder = regexp.MustCompile(`(?s)<system-reminder>.*?</system-reminder>`)
	// A message typed while a tool runs reaches the model inside a note of Claude Code's.
	absorbed = regexp.MustCompile(`(?s)new message while you were working:\n(.*?)\n\n`)
)

// summarise reduces a call to what a script needs.
func (body request) summarise(ctx context.Context) Request {
	r := Request{Done: ctx.Done(), Model: body.Model}
	var all strings.Builder
	system, _ := body.System.flatten()
	all.WriteString(system)
	for _, message := range body.Messages {
		whole, images := message.Content.flatten()
		all.WriteString(whole)
		if message.Role == "assistant" {
			r.noteModelSpoke()
			continue
		}
		r.Images += images
		for _, b := range message.Content {
			text, _ := content{b}.flatten()
			for _, match := range absorbed.FindAllStringSubmatch(text, -1) {
				r.addPrompt(match[1])
			}
			text = strings.TrimSpace(reminder.ReplaceAllString(text, ""))
			switch {
			case b.Type == "tool_result":
				r.Results = append(r.Results, text)
				r.Failed = r.Failed || b.IsError
			case message.Role == "user" && text != "" && !isGenerated(text):
				r.addPrompt(text)
			}
		}
	}
	r.Everything = all.String()
	return r
}

func (r *Request) noteModelSpoke() {
	r.History = append(r.History, r.Prompts...)
	r.Prompts = nil
	r.PromptIDs = nil
	r.Results = nil
	r.Failed = false
	r.Images = 0
	r.Step++
}

func (r *Request) addPrompt(text string) {
	r.Prompts = append(r.Prompts, text)
	r.Step = 0
}

var generatedPrefixes = []string{
	"<local-command-", "<command-name>", "[Request interrupted", "[Image: ", "The user sent a new message",
	"[Tool call refused by user]",
}

// isGenerated reports whether Claude Code wrote a text in the user's name.
func isGenerated(text string) bool { return hasAnyPrefix(text, generatedPrefixes) }

func hasAnyPrefix(text string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
