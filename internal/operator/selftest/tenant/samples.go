package tenant

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"path"
	"sort"
	"strings"
	"time"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
	"github.com/botmux/botmux/internal/conversation/notice"
	"github.com/botmux/botmux/internal/front/render"
)

// sample is a kind of card, made by the code that makes it for a conversation.
type sample struct {
	kind  string
	reply chat.Reply
}

// sampleMarkdown has each construct that Claude's answers commonly have, and text that Lark could take for markup.
const sampleMarkdown = "## Markdown\n\n" +
	"**bold**, *italic*, ~~struck~~, `code`, [a link](https://example.com/?a=1&copy=2), <b>not a tag</b>\n\n" +
	"https://example.com/docs，然后\n\n" +
	"> a quotation\n\n" +
	"1. a list\n    - inside a list\n\n" +
	"| file | lines |\n|---|---|\n| main.go | 120 |\n\n" +
	"```go\nif a < b && ok {\n\treturn \"你好\"\n}\n```"

const sampleScreen = " Select a theme\n\n ❯ 1. Dark\n   2. Light\n\n Enter to confirm · Esc to cancel"

func sampleAnswer() chat.Reply {
	earlier := []agent.Passage{{Text: "| step | result |\n|---|---|\n| `go vet` | ok |"}}
	return notice.Turn(&agent.Turn{Inputs: []chat.InputKey{"sample"}, Outcome: chat.Answered, Text: sampleMarkdown, Passages: earlier})
}

func sampleProgress() chat.Reply {
	work := agent.Work{Steps: 3, Step: "Read main.go", Todos: []agent.Todo{
		{Text: "go vet", State: agent.TodoDone},
		{Text: "go test", State: agent.TodoActive},
	}}
	return notice.Progress(work, []agent.Task{{Kind: agent.Shell, Name: "make watch"}}, time.Minute)
}

// samplesWithButtons returns the kinds of card that ask for something, and one that has been answered.
func samplesWithButtons(owner chat.UserID) []sample {
	card := func(question agent.Question) chat.Reply {
		reply, _ := notice.Question(question, "~/code/shop", path.Base)
		return reply
	}
	permission := card(agent.Question{
		Kind:    agent.Permission,
		Request: agent.Request{Action: agent.RunCommand, Subject: `echo "botmux selftest"`},
		Details: []chat.Block{{Code: `echo "botmux selftest"`, Language: "bash"}},
		Grant:   agent.Grant{Scope: agent.SameCommand},
	})
	themes := agent.FormItem{Text: "Theme", Options: []agent.Option{{Label: "Dark"}, {Label: "Light"}}}
	systems := agent.FormItem{Text: "OS", Multiple: true, Options: []agent.Option{{Label: "Linux"}, {Label: "macOS"}}}
	dialog := agent.Question{
		Kind:    agent.Dialog,
		Details: []chat.Block{{Code: sampleScreen}},
		Options: []agent.Option{{Number: 1, Label: "Dark"}, {Number: 2, Label: "Light", TakesWords: true}},
	}
	keys := []agent.Key{agent.KeyUp, agent.KeyDown, agent.KeyEscape, agent.KeyEnter, agent.KeyText}
	now := time.Now()
	desk := agent.Candidate{Address: "work:0.1", Title: "selftest", Directory: "~/code/shop", Began: now.Add(-time.Hour)}
	adoption := chat.NewAdoptCard("", chat.Input{To: chat.DirectTo(owner)}, chat.Claude, []chat.Adoptable{notice.Adoptable(chat.Claude, desk, chat.Idle, now)}).Reply

	return []sample{
		{"permission", permission},
		{"answered", notice.Answered(permission, chat.Click{By: owner, Choice: permission.Buttons[0].Choice}, agent.Answer{})},
		{"plan", card(agent.Question{Kind: agent.Plan, Details: []chat.Block{{Markdown: "1. `go vet`\n2. `go test`"}}})},
		{"question", card(agent.Question{Kind: agent.Form, Form: []agent.FormItem{themes}})},
		{"form", card(agent.Question{Kind: agent.Form, Form: []agent.FormItem{themes, systems}})},
		{"dialog", card(dialog)},
		{"screen", notice.Screen(chat.Reply{}, agent.Terminal{Text: sampleScreen, Keys: keys})},
		{"adopt", adoption},
	}
}

// labelled says at the top of a sample that it is one, so that nobody takes it for a Claude's.
func labelled(reply chat.Reply) chat.Reply {
	reply.Blocks = append(chat.Notice(chat.SayTestSample).Blocks, reply.Blocks...)
	return reply
}

// longestAnswer returns the longest answer of its kind that the renderer still puts into one card.
// Its text is styled, since Lark counts a style for more than its length.
func longestAnswer(renderer *render.Renderer) chat.Reply {
	const tooManyLines = 128 // of 300 bytes each
	answerOf := func(lines int) chat.Reply {
		var text strings.Builder
		for line := 1; line <= lines; line++ {
			fmt.Fprintf(&text, "**%d** `a < b` %s\n\n", line, strings.Repeat("长回答 a long answer ", 12))
		}
		return labelled(chat.Reply{Blocks: []chat.Block{{Markdown: text.String()}}})
	}
	firstTooLong := sort.Search(tooManyLines, func(lines int) bool { return len(renderer.Parts(answerOf(lines))) > 1 })
	return answerOf(firstTooLong - 1)
}

// sampleImage returns a PNG of a colour gradient.
func sampleImage() []byte {
	const width, height = 256, 96
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			picture.Set(x, y, color.RGBA{R: uint8(x), G: uint8(112 + y), B: 255, A: 255})
		}
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, picture) // Writing to a Buffer cannot fail.
	return encoded.Bytes()
}
