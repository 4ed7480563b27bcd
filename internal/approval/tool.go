package approval

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/botmux/botmux/internal/agent/claude/hook"
	"github.com/botmux/botmux/internal/chat"
)

// input is a tool's arguments. What is shown is taken out, so the rest can be shown too.
type input map[string]json.RawMessage

func parseInput(raw json.RawMessage) input {
	in := input{}
	if json.Unmarshal(raw, &in) != nil || in == nil {
		return input{"input": raw}
	}
	return in
}

func (in input) take(key string) (text string) {
	if json.Unmarshal(in[key], &text) == nil {
		delete(in, key)
	}
	return text
}

func (in input) String() string {
	var text strings.Builder
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	_ = out.Encode(in) // its values were valid JSON when they came
	return strings.TrimSpace(text.String())
}

func describe(tool string, in input) (blocks []chat.Block) {
	add := func(language, code string) {
		if code != "" {
			blocks = append(blocks, chat.Block{Code: reveal(code), Language: language})
		}
	}
	switch tool {
	case "Bash":
		add("bash", in.take("command"))
		if why := in.take("description"); why != "" {
			blocks = append(blocks, chat.Block{Phrase: chat.Verbatim(reveal(why))})
		}
	case "Edit":
		add("", in.take("file_path"))
		add("diff", diff(in.take("old_string"), in.take("new_string")))
		if string(in["replace_all"]) == "false" {
			delete(in, "replace_all")
		}
	case "Write":
		add("", in.take("file_path"))
		add("diff", diff("", in.take("content")))
	}
	if len(in) > 0 {
		add("json", in.String())
	}
	return blocks
}

// diff shows a replacement, with the lines that stay at either end as context.
func diff(before, after string) string {
	old, now := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var head, tail int
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	var out []string
	mark := func(sign string, lines []string) {
		for _, line := range lines {
			out = append(out, sign+strings.TrimSuffix(line, "\n"))
		}
	}
	mark("  ", old[:head])
	mark("- ", old[head:len(old)-tail])
	mark("+ ", now[head:len(now)-tail])
	mark("  ", old[len(old)-tail:])
	return strings.Join(out, "\n")
}

// reveal spells out the characters that could hide or reorder what is being approved.
func reveal(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			fmt.Fprintf(&out, "‹%U›", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Grant names what "allow for this conversation" covers, given this request.
// It is empty for a question or a plan, which are asked every time.
func Grant(h hook.Call) string {
	if h.Tool == askTool || h.Tool == planTool {
		return ""
	}
	what, _ := grant(h)
	return fmt.Sprintf("%x", sha256.Sum256([]byte(what)))
}

func grant(h hook.Call) (what string, scope chat.Phrase) {
	in := parseInput(h.Input)
	path := in.take("file_path") + in.take("notebook_path")
	switch {
	case in["command"] != nil:
		delete(in, "description")
		delete(in, "timeout")
		return h.Tool + " " + in.String(), chat.SayAlwaysCommand.With()
	case path != "":
		return h.Tool + " " + path, chat.SayAlwaysFile.With()
	}
	return h.Tool, chat.SayAlwaysTool.With(chat.Text(h.Tool))
}
