package claude

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/botmux/botmux/internal/agent"
	"github.com/botmux/botmux/internal/chat"
)

// toolInput is a tool's arguments by name.
type toolInput map[string]json.RawMessage

func parseToolInput(raw json.RawMessage) toolInput {
	var input toolInput
	if err := json.Unmarshal(raw, &input); err != nil || input == nil {
		return toolInput{"input": raw}
	}
	return input
}

// text returns an argument if it is a string.
func (in toolInput) text(name string) string {
	var text string
	_ = json.Unmarshal(in[name], &text) // anything else stays empty
	return text
}

// take removes an argument and returns it, if it is a string. What is left can then be shown too.
func (in toolInput) take(name string) string {
	var text string
	if err := json.Unmarshal(in[name], &text); err == nil {
		delete(in, name)
	}
	return text
}

// String is the arguments as indented JSON.
func (in toolInput) String() string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(in) // its values were valid JSON when they came
	return strings.TrimSpace(text.String())
}

// describeToolInput shows every argument: those that it knows in a readable form, and the rest as JSON.
func describeToolInput(tool string, input toolInput) []chat.Block {
	var blocks []chat.Block
	addCode := func(language, code string) {
		if code != "" {
			blocks = append(blocks, chat.Block{Code: agent.SpellOutHidden(code), Language: language})
		}
	}
	switch tool {
	case "Bash":
		addCode("bash", input.take("command"))
		description := input.take("description")
		if description != "" {
			blocks = append(blocks, chat.Block{Phrase: chat.Verbatim(agent.SpellOutHidden(description))})
		}
	case "Edit":
		addCode("", input.take("file_path"))
		addCode("diff", diff(input.take("old_string"), input.take("new_string")))
		if string(input["replace_all"]) == "false" {
			delete(input, "replace_all")
		}
	case "Write":
		addCode("", input.take("file_path"))
		addCode("diff", diff("", input.take("content")))
	}
	if len(input) > 0 {
		addCode("json", input.String())
	}
	return blocks
}

// diff shows a replacement, with the lines that stay at either end as context.
func diff(before, after string) string {
	oldLines := slices.Collect(strings.Lines(before))
	newLines := slices.Collect(strings.Lines(after))
	shorter := min(len(oldLines), len(newLines))
	var head, tail int
	for head < shorter && oldLines[head] == newLines[head] {
		head++
	}
	for head+tail < shorter && oldLines[len(oldLines)-1-tail] == newLines[len(newLines)-1-tail] {
		tail++
	}

	var shown []string
	add := func(sign string, lines []string) {
		for _, line := range lines {
			shown = append(shown, sign+strings.TrimSuffix(line, "\n"))
		}
	}
	add("  ", oldLines[:head])
	add("- ", oldLines[head:len(oldLines)-tail])
	add("+ ", newLines[head:len(newLines)-tail])
	add("  ", oldLines[len(oldLines)-tail:])
	return strings.Join(shown, "\n")
}
